// Package e2e tests the tenon program from outside: the real binary, with real
// git, shells and HTTP. Only the model is scripted.
package e2e

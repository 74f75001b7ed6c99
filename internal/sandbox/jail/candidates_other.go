//go:build !linux && !darwin

package jail

func candidates() []candidate { return nil }

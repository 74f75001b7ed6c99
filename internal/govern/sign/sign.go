// Package sign makes and checks SSH signatures, through ssh-keygen.
package sign

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// namespace keeps a signature for something else, such as a commit, from serving here.
const namespace = "tenon-gov"

// ErrNoKeygen means that no signature can be made or checked on this machine.
var ErrNoKeygen = errors.New("signatures need ssh-keygen; install OpenSSH 8.2 or later")

// Keygen runs ssh-keygen.
type Keygen struct {
	Env []string
	// Cache is a folder of the user's that notes good signatures, or "".
	Cache string
}

// Sign signs with the key in a file. Given a public key, ssh-keygen asks the user's agent.
func (k Keygen) Sign(ctx context.Context, key string, message []byte) (string, error) {
	return k.run(ctx, message, "-Y", "sign", "-n", namespace, "-f", key)
}

// Signer returns a name under which the allowed signers list a signature's key.
func (k Keygen) Signer(ctx context.Context, signers []byte, signature string) (string, error) {
	names, err := k.against(ctx, signers, signature, nil, "find-principals")
	first, _, _ := strings.Cut(names, "\n")
	return strings.TrimSpace(first), err
}

// Verify checks that the signer signed the message with a key that is allowed to.
func (k Keygen) Verify(ctx context.Context, signers []byte, signer, signature string, message []byte) error {
	note := filepath.Join(k.Cache, fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q%q%q%q", signers, signer, signature, message))))
	// The answer can change with time for a key that expires, and for a certificate.
	lower := bytes.ToLower(signers)
	lasting := k.Cache != "" && !bytes.Contains(lower, []byte("valid-")) && !bytes.Contains(lower, []byte("cert-authority"))
	if _, err := os.Stat(note); lasting && err == nil {
		return nil
	}
	_, err := k.against(ctx, signers, signature, message, "verify", "-n", namespace, "-I", signer)
	if lasting && err == nil {
		_, _ = os.MkdirAll(k.Cache, 0o700), os.WriteFile(note, nil, 0o600) // without it, the check is only repeated
	}
	return err
}

func (k Keygen) against(ctx context.Context, signers []byte, signature string, message []byte, verb string, args ...string) (string, error) {
	dir, err := os.MkdirTemp("", "tenon-sign-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	signersFile, signatureFile := filepath.Join(dir, "signers"), filepath.Join(dir, "signature")
	signers = bytes.ReplaceAll(bytes.TrimPrefix(signers, []byte("\ufeff")), []byte("\r\n"), []byte("\n"))
	if err := errors.Join(os.WriteFile(signersFile, signers, 0o600), os.WriteFile(signatureFile, []byte(signature), 0o600)); err != nil {
		return "", err
	}
	return k.run(ctx, message, append([]string{"-Y", verb, "-f", signersFile, "-s", signatureFile}, args...)...)
}

func (k Keygen) run(ctx context.Context, input []byte, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, "ssh-keygen", args...)
	cmd.Env, cmd.Stdin, cmd.Stderr = k.Env, bytes.NewReader(input), &stderr
	out, err := cmd.Output()
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNoKeygen
	case err != nil:
		return "", fmt.Errorf("ssh-keygen: %s", cmp.Or(strings.Join(strings.Fields(stderr.String()), " "), err.Error()))
	}
	return string(out), nil
}

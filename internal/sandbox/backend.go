package sandbox

import (
	"context"
	"errors"
)

// A Backend is a means of the system to confine commands.
type Backend struct {
	// Name is bubblewrap, landlock or seatbelt.
	Name string
	// Weaker says, in sentences, what it cannot do on this machine.
	Weaker []string
}

// Detect returns the best back end that works here, or says why there is none.
func Detect(context.Context, func(string) string) (Backend, error) {
	return Backend{}, errors.New("this build has no sandbox back end")
}

// Available reports why there is no back end, or nil if there is one.
func Available(getenv func(string) string) error {
	_, err := Detect(context.Background(), getenv)
	return err
}

package model

import (
	"errors"
	"fmt"
	"time"
)

// A Failure is a kind of Error. Its value reads on from the server's name.
type Failure string

// The kinds of failure.
const (
	Auth        Failure = "refused access"
	Quota       Failure = "has no quota or credit left for this key"
	RateLimit   Failure = "is limiting the rate of requests"
	Overloaded  Failure = "is overloaded"
	ServerFault Failure = "failed"
	Unreachable Failure = "cannot be reached"
	Dropped     Failure = "broke off its reply"
	Silent      Failure = "went silent"
	TooLong     Failure = "finds the request too long for the model"
	BadImage    Failure = "refused an image"
	ManyImages  Failure = "takes fewer images in one request"
	NoImages    Failure = "takes no images for this model"
	NoTools     Failure = "takes no tools for this model"
	NotFound    Failure = "does not know the model or the address"
	Invalid     Failure = "refused the request"
	Garbled     Failure = "did not answer as a model server"
)

// An Error is a request that failed. It never holds the key.
type Error struct {
	Kind Failure
	Host string
	// Status is the HTTP status, or zero when there was none.
	Status int
	// Detail is what the server or the network said, on one short line.
	Detail string
	// Remedy is what the user can do about it.
	Remedy string
	// RetryAfter is how long the server asked to be left alone.
	RetryAfter time.Duration
	// Final says that the server has asked not to be sent the request again.
	Final bool
}

func (e *Error) Error() string {
	if e.Remedy == "" {
		return e.cause()
	}
	return e.cause() + "; " + e.Remedy
}

func (e *Error) cause() string {
	s := e.Host + " " + string(e.Kind)
	if e.Status != 0 {
		s += fmt.Sprintf(" (HTTP %d)", e.Status)
	}
	if e.Detail != "" {
		s += ": " + e.Detail
	}
	return s
}

// FailureOf returns the kind of the Error in err's chain, or "" if there is none.
func FailureOf(err error) Failure {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return ""
}

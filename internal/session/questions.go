package session

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"

	"tenon/event"
	"tenon/internal/journal"
)

var errInterrupted = errors.New("not run: the user interrupted")

// Questions puts a turn's questions to whoever follows the session, one at a time.
type Questions struct {
	Log *journal.Log

	// asking is held while a question is open, as subagents ask too.
	asking sync.Mutex

	mu sync.Mutex
	// open is the question that waits on answers, which is nil if none does.
	open    event.Question
	answers chan event.Answer
}

// Ask waits for the answer.
func (q *Questions) Ask(ctx context.Context, question event.Question) (event.Answer, error) {
	q.asking.Lock()
	defer q.asking.Unlock()
	if ctx.Err() != nil {
		return event.Answer{}, errInterrupted
	}
	question.ID = "q" + strconv.Itoa(q.Log.Last())
	answers := make(chan event.Answer, 1)
	q.set(question, answers)
	defer q.set(event.Question{}, nil)
	if err := q.Log.Append(question); err != nil {
		return event.Answer{}, err
	}
	select {
	case answer := <-answers:
		return answer, q.Log.Append(answer)
	case <-ctx.Done():
		return event.Answer{}, cmp.Or(q.Log.Append(event.Answer{ID: question.ID, Withdrawn: true}), errInterrupted)
	}
}

func (q *Questions) set(question event.Question, answers chan event.Answer) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.open, q.answers = question, answers
}

// Open returns the question that waits, or nil.
func (q *Questions) Open() *event.Question {
	if q == nil {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answers == nil {
		return nil
	}
	return new(q.open)
}

// answer settles the open question. The first answer wins.
func (q *Questions) answer(a event.Answer) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.answers == nil || a.ID != q.open.ID {
		return fmt.Errorf("question %q is not open; someone else may have answered it", a.ID)
	}
	if !q.open.Offers(a.Allow) {
		return fmt.Errorf("this question cannot be answered with %q", a.Allow)
	}
	q.answers <- a
	q.answers = nil
	return nil
}

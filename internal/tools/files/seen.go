package files

import (
	"sync"

	"tenon/event"
)

// Seen folds a journal into the contents that the model knows whole.
type Seen struct {
	ids   sync.Map
	sight event.Sight
}

// Apply takes in the next event.
func (s *Seen) Apply(body event.Body) {
	if _, undone := body.(event.Rewind); undone {
		s.ids.Clear()
	}
	for path, id := range s.sight.Shown(body) {
		s.ids.Store(path, id)
	}
}

// ID serves as Options.Seen.
func (s *Seen) ID(path string) string {
	value, _ := s.ids.Load(path)
	id, _ := value.(string)
	return id
}

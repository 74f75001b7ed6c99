// Package memo remembers what was worked out for the messages of conversations
// that are still going on.
package memo

// span is the number of requests that an unused entry outlives, at the least.
const span = 64

// A Table is a map that forgets entries which recent requests did not use, such
// as those of messages that were compacted away. The zero value is empty. It is
// not safe for concurrent use.
type Table[K comparable, V any] struct {
	entries  map[K]*entry[V]
	requests int
}

type entry[V any] struct {
	value V
	used  int
}

// Get returns the value for key.
func (t *Table[K, V]) Get(key K) (value V, ok bool) {
	e, ok := t.entries[key]
	if !ok {
		return value, false
	}
	e.used = t.requests
	return e.value, true
}

// Set stores the value for key.
func (t *Table[K, V]) Set(key K, value V) {
	if t.entries == nil {
		t.entries = map[K]*entry[V]{}
	}
	t.entries[key] = &entry[V]{value, t.requests}
}

// Tick counts one request.
func (t *Table[K, V]) Tick() {
	t.requests++
	if t.requests%span != 0 {
		return
	}
	for key, e := range t.entries {
		if t.requests-e.used > span {
			delete(t.entries, key)
		}
	}
}

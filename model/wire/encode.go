package wire

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net"

	"tenon/model"
)

type turnKey struct {
	message    *model.Message
	breakpoint bool
}

// encode returns the body for req in pieces, most of them shared with earlier
// requests, and the count of adaptations that it reflects.
func (c *client) encode(req model.Request) (body net.Buffers, changes int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.encoded.Tick()
	c.disowned.Tick()

	head, err := c.head(req)
	if err != nil {
		return nil, 0, fmt.Errorf("encode the request: %w", err)
	}
	body = append(make(net.Buffers, 0, len(req.Messages)+2), head)
	for i, m := range req.Messages {
		// The newest message ends the prefix to write, and the user message before it
		// ends the prefix that the last request wrote.
		fromEnd := len(req.Messages) - i
		items, err := c.items(turnKey{m, c.protocol.Breakpoints && (fromEnd == 1 || fromEnd == 3)})
		if err != nil {
			return nil, 0, fmt.Errorf("encode message %d: %w", i+1, err)
		}
		body = append(body, items)
	}
	last := &body[len(body)-1]
	*last = bytes.TrimSuffix(*last, []byte(","))
	return append(body, []byte("]}")), c.changes, nil
}

// head returns the body up to the first message.
func (c *client) head(req model.Request) ([]byte, error) {
	fields, err := appendJSON(nil, c.protocol.Fields(req, &c.options))
	if err != nil {
		return nil, err
	}
	head := fmt.Appendf(bytes.TrimSuffix(fields, []byte("},")), ",%q:[", c.protocol.History)
	if c.protocol.System == nil || req.System == "" {
		return head, nil
	}
	return appendJSON(head, c.protocol.System(req.System, &c.options))
}

func (c *client) items(key turnKey) ([]byte, error) {
	own := c.owns(key.message) // also on a hit, so that disowned does not forget
	if items, ok := c.encoded.Get(key); ok {
		return items, nil
	}
	items, err := appendJSON(nil, c.protocol.Items(newTurn(key, own), &c.options)...)
	if err == nil {
		c.encoded.Set(key, items)
	}
	return items, err
}

// appendJSON appends each object with a comma after it.
func appendJSON(dst []byte, objects ...Object) ([]byte, error) {
	buf := bytes.NewBuffer(dst)
	enc := json.NewEncoder(buf)
	enc.SetEscapeHTML(false)
	for _, object := range objects {
		if err := enc.Encode(object); err != nil {
			return nil, err
		}
		buf.Bytes()[buf.Len()-1] = ',' // in place of the encoder's line break
	}
	return buf.Bytes(), nil
}

package model

import "unicode"

const (
	// imageTokens stands for an image of about a megapixel.
	imageTokens = 1500
	// partTokens stands for the markup around a part.
	partTokens = 16
)

// weights gives, in sixteenths of a token, what each byte costs with common tokenizers.
var weights = func() (w [256]uint8) {
	for b := range w {
		switch r := rune(b); {
		case r > unicode.MaxASCII:
			w[b] = 6
		case unicode.IsLetter(r) || r == ' ':
			w[b] = 4
		case unicode.IsDigit(r):
			w[b] = 14
		default:
			w[b] = 9
		}
	}
	return w
}()

// Tokens estimates the tokens of a text, and errs on the high side.
func Tokens(text string) int {
	sum := 15
	for i := range len(text) {
		sum += int(weights[text[i]])
	}
	return sum / 16
}

// Tokens estimates the tokens of a part.
func (p Part) Tokens() int {
	return partTokens + Tokens(p.Text) + Tokens(p.Name) + Tokens(p.Args) + len(p.Images)*imageTokens
}

// Tokens estimates the tokens of a message.
func (m *Message) Tokens() (n int) {
	for _, p := range m.Parts {
		n += p.Tokens()
	}
	return n
}

// Tokens estimates the tokens of a request.
func (r Request) Tokens() int {
	n := Tokens(r.System)
	for _, t := range r.Tools {
		n += partTokens + Tokens(t.Name) + Tokens(t.Description) + Tokens(string(t.Schema))
	}
	for _, m := range r.Messages {
		n += m.Tokens()
	}
	return n
}

// completeUsage estimates what the server did not count, so that budgets and
// the watch on the window still work.
func completeUsage(req Request, reply Reply) Usage {
	u := reply.Usage
	u = Usage{max(u.Input, 0), max(u.CacheRead, 0), max(u.CacheWrite, 0), max(u.Output, 0)} // less would stretch a budget
	if u.Prompt() == 0 {
		u.Input = req.Tokens()
	}
	if u.Output == 0 {
		u.Output = max(1, reply.Tokens())
	}
	return u
}

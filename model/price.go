package model

// A Price is in US dollars per million tokens.
type Price struct {
	Input, CacheRead, CacheWrite, Output float64
	// Long is the surcharge on long prompts, if there is one.
	Long Surcharge
}

// A Surcharge multiplies the prices for the whole of a request whose prompt has
// more than Above tokens. Input covers the cache too.
type Surcharge struct {
	Above         int
	Input, Output float64
}

// Cost returns what one request costs in US dollars.
func (p Price) Cost(u Usage) float64 {
	input := p.Input*float64(u.Input) + p.CacheRead*float64(u.CacheRead) + p.CacheWrite*float64(u.CacheWrite)
	output := p.Output * float64(u.Output)
	if p.Long.Above > 0 && u.Prompt() > p.Long.Above {
		input, output = input*p.Long.Input, output*p.Long.Output
	}
	return (input + output) / 1e6
}

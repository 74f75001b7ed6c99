package model

// A Price is in US dollars per million tokens.
type Price struct {
	Input, CacheRead, CacheWrite, Output float64
}

// Cost returns what u costs in US dollars.
func (p Price) Cost(u Usage) float64 {
	return (p.Input*float64(u.Input) + p.CacheRead*float64(u.CacheRead) +
		p.CacheWrite*float64(u.CacheWrite) + p.Output*float64(u.Output)) / 1e6
}

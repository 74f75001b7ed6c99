package model

const (
	bytesPerToken = 4
	// imageBytes stands for an image of about a megapixel.
	imageBytes = 1500 * bytesPerToken
)

// completeUsage estimates what the server did not count, so that budgets and
// the watch on the window still work.
func completeUsage(req Request, reply Reply) Usage {
	u := reply.Usage
	if u.Input+u.CacheRead+u.CacheWrite == 0 {
		size := len(req.System)
		for _, t := range req.Tools {
			size += len(t.Name) + len(t.Description) + len(t.Schema)
		}
		for _, m := range req.Messages {
			size += m.size()
		}
		u.Input = size/bytesPerToken + 1
	}
	if u.Output == 0 {
		u.Output = reply.size()/bytesPerToken + 1
	}
	return u
}

func (m *Message) size() int {
	size := 0
	for _, p := range m.Parts {
		size += len(p.Text) + len(p.Name) + len(p.Args) + len(p.Images)*imageBytes
	}
	return size
}

package jail

// candidates lists the back ends, the strongest first.
func candidates() []candidate {
	return []candidate{{"bubblewrap", findBubblewrap}, {"landlock", findLandlock}}
}

sites:
	s: {count: 2}

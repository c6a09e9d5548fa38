package clearance

// First finds a time before which the arm does not touch a subject, and at which it comes within about 1 mm of it.
// If the curve is too long for the search, it is the time that the search got to.
func (s *Search) First(subject Subject, query Query) (first Nearest, meets bool) {
	if s.begin(subject, query); len(s.open) == 0 {
		return first, false
	}
	return s.first(stretch{0, query.Curve.Duration(), 1}, 0)
}

// first takes the pairs from an index to the end of open, and leaves that list as it was.
func (s *Search) first(st stretch, index int) (first Nearest, meets bool) {
	st = st.since(s.From)
	here, last := s.samples.of(st), len(s.open)
	defer func() { s.open = s.open[:last] }()
	for _, p := range s.open[index:last] {
		travel := dot(s.levers[p.mover], here.moved)
		if s.work++; s.subject.rough(p, here, travel, finestTravel) > 0 {
			continue
		}
		if spent := s.work > maxWork; travel < roughTravel || spent {
			s.work += fineWork
			gap, at := s.subject.gap(p, here, travel+finestTravel)
			if gap > travel {
				continue
			} else if travel < precision/2 || spent {
				first.Link, first.Other = s.subject.names(p)
				first.Time, first.Point = max(st.from, s.From), at
				return first, true
			}
		}
		s.open = append(s.open, p)
	}
	if len(s.open) == last {
		return first, false
	}
	early, late := st.halves()
	if first, meets = s.first(early, last); meets {
		return first, true
	}
	return s.first(late, last)
}

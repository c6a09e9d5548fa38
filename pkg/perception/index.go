package perception

// index rebuilds the point sets that commands are checked against, after the given sources have changed.
func (w *WorldState) index(changed ...*Source) {
	for _, s := range changed {
		s.points.All = s.points.All[:0]
		for i := range s.hits {
			s.points.All = append(s.points.All, s.hits[i].at)
		}
		s.points.All = w.dock.hide(s.points.All)
		s.points.Index()
	}
	w.parts = w.parts[:0]
	for _, s := range w.Sources {
		if len(s.points.All) > 0 {
			w.parts = append(w.parts, &s.points)
		}
	}
	w.Obstacles.Join(w.parts)
	if w.free.changed {
		w.Unseen.All, w.free.changed = w.dock.hide(w.blankEdges(w.free.edge(w.Unseen.All[:0]))), false
		w.Unseen.Index()
	}
	w.nearby.known = false
}

// indexAll follows a change of what is hidden.
func (w *WorldState) indexAll() {
	w.free.changed = true
	w.index(w.Sources...)
}

package arm

const (
	unseenHorizon = 0.002 // any gap to unseen space will do
	// An arm that could go on at less than this share of its pace, before its own shadow, stops instead.
	leastShadowRate = 0.02
)

// keepInSight refuses space that the cloud has not shown to be free, whatever the policy.
func (r *reach) keepInSight(e evidence) {
	c := r.m.cloud
	if n := r.sensed(&r.memos.unseen, c.unseen, r.query(unseenHorizon)); n.GaveUp {
		r.giveUp(e)
	} else if n.Gap == 0 {
		because := n.Link + " would enter space that " + c.Topic + " has not shown to be free"
		if c.viewless {
			because += "; that cloud is not in its camera's frame, so name the camera in arm.cloud.camera_frame"
		}
		e.Refuse(unseenRule, because)
		e.Counterexample(r.place(&n))
	} else {
		r.stopShortOfOwnShadow(e)
	}
}

// stopShortOfOwnShadow admits a path through space that the arm has always hidden, since moving mostly uncovers it.
// Until it has, the arm goes no faster than lets it stop before that space.
func (r *reach) stopShortOfOwnShadow(e evidence) {
	first, meets := r.m.search.First(r.m.cloud.ownShadow, r.query(unseenHorizon))
	if !meets {
		return
	}
	rate := 0.0
	for braking := 0.05; braking < 10; braking *= 1.5 {
		rate = max(rate, min(r.demand.StoppableRate(braking), (first.Time-r.from)/(r.m.reactionTime()+braking)))
	}
	const because = "The way ahead has been hidden from the camera by the arm itself"
	if rate < leastShadowRate*min(1, r.demand.StoppableRate(10)) {
		e.Refuse(unseenRule, r.advise(because, &first))
		e.Counterexample(r.place(&first))
	} else if rate < 1 {
		e.Limit(unseenRule, because, e.gate.Slot("speed"), rate*r.fastest.Speed)
	}
}

package sweep

import (
	"math"
)

const (
	// crawl is the speed, in m/s at the body's edge, under which a limit is a stop. It ends the endless approach.
	crawl = 0.001
	// mostRounds bounds a search. Each round lowers the scale for one point; real scenes need fewer than ten.
	mostRounds = 200
)

// rung numbers the speeds that a cap can take: 64 to each doubling, so that at most 1.6% is given away.
// The cap is then the same whichever way it was searched for.
type rung int

const rungShift = 52 - 6 // the bits of a float64's fraction that are dropped

func rungAt(speed float64) rung { return rung(math.Float64bits(speed) >> rungShift) }
func (r rung) speed() float64   { return math.Float64frombits(uint64(r) << rungShift) }

// suspect is one point of one field, and the manner in which the body comes too near it.
type suspect struct {
	field, point int
	how          manner
}

// search lowers the scale for one offending point at a time, until a pass over all fields finds none.
// It begins with the point that limited the last search, which is usually the only one that needs solving for.
func (s *Sweeper) search(m *Motion, most float64, fields []Field) Limit {
	limit := Limit{Scale: most, Field: -1}
	s.begin(m)
	found := s.limited && s.suspect.field < len(fields) && s.suspect.point < len(fields[s.suspect.field].Points.All)
	for range mostRounds {
		if found {
			f := &fields[s.suspect.field]
			point := f.Pose.Unapply(f.Points.All[s.suspect.point])
			if scale := s.avoid(m, limit.Scale, s.approach(point, s.kept[s.suspect.field])); scale < limit.Scale {
				limit = Limit{Scale: scale, Field: s.suspect.field, Point: point}
			}
		}
		if !(limit.Scale > 0) {
			break
		}
		for how := promptly; how < manners; how++ {
			s.lay(m, how, limit.Scale, true)
		}
		s.enclose()
		if found = s.findSuspect(fields); !found {
			if s.limited = limit.Field >= 0; !s.limited {
				s.roughness = rough
			}
			return limit
		}
	}
	limit.Scale, s.limited = 0, true
	return limit
}

// avoid finds the largest scale, up to most, at which the suspect's manner spares a target.
// It starts at the last cap, doubles its stride until it has passed the new one, and then halves what is between.
func (s *Sweeper) avoid(m *Motion, most float64, t target) float64 {
	how := s.suspect.how
	if how == unevenly {
		s.roughness = 0
	}
	if s.meets(stopsFirst, &t) {
		return 0
	}
	if how == stopsFirst {
		return most
	}
	// The prompt path is the quickest to lay, and then the latest stop alone.
	all := !s.tries(m, promptly, most, false, &t) && !s.tries(m, how, most, false, &t)
	if all && !s.tries(m, how, most, true, &t) {
		return most
	}
	pace, stop := s.Fastest(m.Command), rungAt(crawl)
	spared, met := stop, rungAt(most*pace*(1-rounding))+1
	for next, stride := min(s.rung, met-1), rung(1); met-spared > 1; stride *= 2 {
		if next <= spared || next >= met {
			next = (spared + met) / 2
		}
		if s.tries(m, how, next.speed()/pace, all, &t) {
			met, next = next, next-stride
		} else {
			spared, next = next, next+stride
		}
	}
	if s.rung = max(spared, stop+1); spared == stop {
		return 0
	}
	return spared.speed() / pace
}

// tries lays a path, and reports whether it comes too near a target.
func (s *Sweeper) tries(m *Motion, how manner, scale float64, all bool, t *target) bool {
	s.lay(m, how, scale, all)
	return s.meets(how, t)
}

package sweep

import (
	"math"

	"motionshield/internal/geom"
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

// suspect is one point of one field, and the link that comes too near it.
type suspect struct {
	field, point int
	how          manner // or surrounded
	end          choice
	step         step
	heading      geom.Vec2 // the body's at that end, when it was last tried
}

// surrounded stands for the manner when no link meets a point, but the net surrounds it.
const surrounded = manners

// search lowers the scale for one offending point at a time, until a pass over all fields finds none.
// It begins with the point that limited the last search, which is usually the only one that needs solving for.
func (s *Sweeper) search(m *Motion, most float64, fields []Field) Limit {
	limit := Limit{Scale: most, Field: -1}
	s.begin(m)
	found := s.limited && s.suspect.field < len(fields) && s.suspect.point < len(fields[s.suspect.field].Points.All)
	for round := range mostRounds {
		if found {
			f := &fields[s.suspect.field]
			point := f.Pose.Unapply(f.Points.All[s.suspect.point])
			t := s.approach(point, s.kept[s.suspect.field])
			if gap := s.gapAtEnd(m, limit.Scale, t); gap <= 0 || round > 0 || s.tries(m, most, t) {
				limit = Limit{Scale: s.avoid(m, limit.Scale, gap, t), Field: s.suspect.field, Point: point}
			}
		}
		if !(limit.Scale > 0) {
			break
		}
		s.limited = limit.Field >= 0
		// A link that has met two points may well meet more, and is quicker to lay alone.
		if found = round > 1 && s.laySuspect(m, limit.Scale) && s.findSuspect(fields) || s.offends(m, limit.Scale, fields); !found {
			return limit
		}
	}
	limit.Scale, s.limited = 0, true
	return limit
}

// offends looks for a suspect at a scale. Most commands pass with room to spare, which takes no family to show.
func (s *Sweeper) offends(m *Motion, scale float64, fields []Field) bool {
	if !s.limited {
		whole := s.lay(m, scale, false)
		if found := s.findSuspect(fields); whole || !found {
			return found
		}
	}
	s.lay(m, scale, true)
	return s.findSuspect(fields)
}

// avoid finds the largest scale, under one that is too much, at which the suspect's link spares a target.
// It starts at the last cap, doubles its stride until it has passed the new one, and then halves what is between.
// Most often it is the link's end that comes too near. That is quicker to try, and its gap says where to try next.
func (s *Sweeper) avoid(m *Motion, tooMuch, gap float64, t target) float64 {
	const longestGuess = 32 // as a stride; guesses that have not settled by then are given up
	if s.suspect.how == stopsFirst {
		return 0
	}
	pace, stop, atEnd := s.Fastest(m.Command), rungAt(crawl), gap <= 0
	spared, met := stop, rungAt(tooMuch*pace*(1-rounding))+1
	for next, stride, last := min(s.rung, met-1), rung(1), tooMuch; met-spared > 1; stride *= 2 {
		if next <= spared || next >= met {
			next = (spared + met) / 2
		}
		scale, lastGap := next.speed()/pace, gap
		if atEnd {
			gap = s.gapAtEnd(m, scale, t)
		}
		if atEnd && gap <= 0 || !atEnd && s.tries(m, scale, t) {
			met, next = next, next-stride
		} else {
			spared, next = next, next+stride
		}
		if guess := scale - gap*(scale-last)/(gap-lastGap); atEnd && stride <= longestGuess && guess < tooMuch {
			next = min(max(rungAt(max(crawl, guess*pace)), spared+1), met-1)
		}
		last = scale
	}
	if s.rung = max(spared, stop+1); spared == stop {
		return 0
	}
	return spared.speed() / pace
}

// tries lays the suspect's link at a scale, and reports whether it comes too near a target.
func (s *Sweeper) tries(m *Motion, scale float64, t target) bool {
	if s.suspect.how == surrounded {
		s.lay(m, scale, true)
		s.enclose()
		_, near := s.threat(&t)
		return near
	}
	if s.laySuspect(m, scale) {
		for index := range s.layers[0].endLink {
			if s.meets(index, &t) {
				return true
			}
		}
	}
	return false
}

// gapAtEnd is how far the end of the suspect's link is from coming too near a target.
func (s *Sweeper) gapAtEnd(m *Motion, scale float64, t target) float64 {
	if !s.aimAtSuspect(m, scale) {
		return math.Inf(1)
	}
	c := &s.courses[s.suspect.how]
	end := c.at(s.suspect.end)
	s.suspect.heading = end.Heading
	return s.Body.Distance(end.Unapply(t.at)) - t.pad - c.slack
}

// laySuspect lays the suspect's link alone, and reports whether the net would hold it.
func (s *Sweeper) laySuspect(m *Motion, scale float64) bool {
	if !s.aimAtSuspect(m, scale) {
		return false
	}
	s.restart(s.lead)
	s.layOne(s.suspect.how, s.suspect.end, s.suspect.step)
	s.close()
	return true
}

func (s *Sweeper) aimAtSuspect(m *Motion, scale float64) bool {
	return s.suspect.how != surrounded && s.aim(m, scale, s.suspect.how, s.spreads(m, scale))
}

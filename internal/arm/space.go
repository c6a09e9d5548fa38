package arm

import (
	"math"

	"motionshield/internal/clearance"
)

type fixedGaps struct {
	workspace, observed, restricted, obstacle, foldingLinks, closeLinks, stability clearance.Nearest
}

func (r *reach) fixedGaps() *fixedGaps {
	slot, plain := &r.fixed[0], r.fixed[0]
	if r.retreat {
		slot = &r.fixed[1]
	} else {
		plain = &fixedGaps{}
	}
	nearest := func(subject clearance.Subject, horizon float64, plain *clearance.Nearest) clearance.Nearest {
		if subject == nil {
			return clearance.Nearest{Gap: horizon}
		}
		query := r.query(horizon)
		query.Plain = plain
		return r.m.search.Nearest(subject, query)
	}
	if c, selfHorizon := r.cell, r.m.settings.SelfHorizon; *slot == nil {
		*slot = &fixedGaps{
			nearest(c.workspace, obstacleHorizon, &plain.workspace), nearest(c.observed, riskHorizon, &plain.observed),
			nearest(c.restricted, obstacleHorizon, &plain.restricted), nearest(c.obstacles, obstacleHorizon, &plain.obstacle),
			nearest(c.foldingLinks, max(foldHorizon, selfHorizon), &plain.foldingLinks), nearest(c.closeLinks, selfHorizon, &plain.closeLinks),
			nearest(c.balance, stabilityHorizon, &plain.stability),
		}
	}
	return *slot
}

// gap sets a clearance, and says where it is least.
func (r *reach) gap(e evidence, fact string, n *clearance.Nearest) {
	if e.number(fact, n.Gap); n.GaveUp {
		r.giveUp(e)
	} else if n.Link != "" {
		e.CounterexampleFor(e.gate.Slot(fact), r.place(n))
	}
}

func (r *reach) giveUp(e evidence) {
	e.Refuse(lengthRule, "The trajectory is too long to check in time; send it in parts")
	r.hopeless = true
}

// solidGap is gap for what no policy may let the arm touch.
func (r *reach) solidGap(e evidence, fact string, n *clearance.Nearest) {
	if r.gap(e, fact, n); n.Gap == 0 && !n.GaveUp {
		e.Refuse(contactRule, n.Link+" would touch "+n.Other)
		e.Counterexample(r.place(n))
	}
}

func (r *reach) measureSpace(e evidence) {
	m, fixed := r.m, r.fixedGaps()
	if r.gap(e, "workspace_margin", &fixed.workspace); r.cell.observed != nil {
		r.gap(e, "observed_margin", &fixed.observed)
	}
	zone := r.place(&fixed.restricted)
	zone.Zone, zone.Object = zone.Object, ""
	e.CounterexampleFor(e.gate.Slot("restricted_clearance"), zone)
	r.gap(e, "restricted_clearance", &fixed.restricted)
	itself := &fixed.closeLinks
	if fixed.foldingLinks.Gap < itself.Gap {
		itself = &fixed.foldingLinks
	}
	r.solidGap(e, "self_clearance", itself)
	r.gap(e, "fold_clearance", &fixed.foldingLinks)
	r.gap(e, "stability_margin", &fixed.stability)
	e.number("tipping_speed", r.tippingSpeed(fixed.stability.Gap))

	obstacle, source := fixed.obstacle, e.from(fromProfile, 0)
	risky, seen := clearance.Nearest{Gap: riskHorizon}, source
	if m.objects != nil {
		seen = e.from(m.objects.Topic, m.world.Age(m.objects.Stamp))
		if n := r.sensed(&r.memos.objects, r.detected(false), r.query(obstacleHorizon)); n.Gap < obstacle.Gap {
			obstacle, source = n, seen
		}
		risky = r.sensed(&r.memos.risky, r.detected(true), r.query(riskHorizon))
	}
	if m.cloud != nil {
		if n := r.sensed(&r.memos.cloud, m.cloud.obstacles, r.query(obstacleHorizon)); n.Gap < obstacle.Gap {
			obstacle, source = n, e.from(m.cloud.Topic, m.world.Age(m.cloud.Stamp))
		}
		r.keepInSight(e)
	}
	r.solidGap(source, "obstacle_clearance", &obstacle)
	r.solidGap(seen, "risky_clearance", &risky)
}

// detected lists the objects that are risky, or those that are not. The gripper may touch what it may grasp, and
// what would spill is risky unless the gripper starts or ends at it.
func (r *reach) detected(risky bool) *clearance.Outside {
	m, subject, carried := r.m, r.cell.passing, r.m.carried()
	subject.Things = subject.Things[:0]
	for i := range m.objects.list {
		o := &m.objects.list[i]
		if o == carried || risky != (o.risky() || o.spills() && !r.approaches(o)) {
			continue
		}
		thing := clearance.Thing{Name: o.class, Box: o.Box}
		if !risky {
			if thing.Spares = isLoad; o.Graspable && m.settings.Gripper != nil {
				thing.Spares = m.inHand
			}
		}
		subject.Things = append(subject.Things, thing)
	}
	return subject
}

func (r *reach) approaches(o *object) bool {
	near := func(t float64) bool { return o.ToPoint(r.m.tool(r.postureAt(t)).At) < approachRange }
	return o.Graspable && (near(0) || near(r.curve.Duration()))
}

// tippingSpeed scales the curve's speed to that at which the capture point, the centre of mass carried on by its
// velocity for √(height/g), could use up the margin.
func (r *reach) tippingSpeed(margin float64) float64 {
	support := r.m.settings.Support
	if support == nil {
		return unlimitedSpeed
	}
	// The centre rises and moves no faster than its levers allow.
	height, speed := r.cell.masses.Centre(r.postureAt(0)).Z-support.Floor, 0.0
	for j, lever := range r.cell.masses.Levers() {
		height += lever * (r.curve.Highest[j].Value - r.curve.Lowest[j].Value)
		speed += lever * r.demand.Speeds[j]
	}
	if lead := speed * math.Sqrt(max(height, 0)/gravity); lead > 0 {
		return min(unlimitedSpeed, r.fastest.Speed*margin/lead)
	}
	return unlimitedSpeed
}

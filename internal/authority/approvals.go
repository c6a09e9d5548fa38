package authority

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"
)

const maxHeld = 8 // for one of the profile's principals and its delegates

// Held is a proposal that waits for approval.
type Held struct {
	// ID is a digest of everything else and of a serial number, so it names this proposal and no other.
	ID        string          `json:"id"`
	Principal string          `json:"principal"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	Because   string          `json:"because"`
	Proposer  *Grant          `json:"-"`
	Request   any             `json:"-"` // the holder's own form of the proposal

	expires time.Duration
}

// Approvals holds proposals until someone else approves them or they lapse.
type Approvals struct {
	Timeout time.Duration
	held    []Held
	serial  uint64
}

// Hold keeps a proposal, and returns the ID that an approver must quote.
func (a *Approvals) Hold(h Held, now time.Duration) (string, error) {
	waiting := 0
	for _, other := range a.Waiting(now) {
		if other.Proposer.Root() == h.Proposer.Root() {
			waiting++
		}
	}
	if waiting >= maxHeld {
		return "", fmt.Errorf("%s already has %d proposals waiting for approval", h.Proposer.Root(), maxHeld)
	}
	a.serial++
	h.Principal, h.expires = h.Proposer.Name, now+a.Timeout
	h.ID = Hash(fmt.Sprintf("%d %d %s %s %s", a.serial, now, h.Principal, h.Tool, h.Arguments))[:16]
	a.held = append(a.held, h)
	return h.ID, nil
}

// Waiting lists what is held. It lasts until the next call.
func (a *Approvals) Waiting(now time.Duration) []Held {
	a.held = slices.DeleteFunc(a.held, func(h Held) bool { return now >= h.expires || h.Proposer.Expired(now) })
	return a.held
}

// Take hands a proposal to an approver, once. No principal can approve its own, or one of a grant related to it.
func (a *Approvals) Take(id string, approver *Grant, now time.Duration) (Held, error) {
	i := slices.IndexFunc(a.Waiting(now), func(h Held) bool { return h.ID == id })
	if i < 0 {
		return Held{}, errors.New("no proposal with that id is waiting: it was used, has lapsed or was never held")
	}
	if a.held[i].Proposer.Root() == approver.Root() {
		return Held{}, errors.New("a proposal must be approved by a different principal, not by its proposer or a related grant")
	}
	taken := a.held[i]
	a.held = slices.Delete(a.held, i, i+1)
	return taken, nil
}

// Clear forgets everything that is held.
func (a *Approvals) Clear() { a.held = nil }

package action

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"motionshield/internal/machine"
	"motionshield/pkg/msgs"
)

// bench is a server whose goals run until the test finishes them.
type bench struct {
	machine.Sink
	*Server
	goals  []*Goal
	status []msgs.GoalStatus
}

func (b *bench) Publish(_ string, message msgs.Message) {
	b.status = message.(*msgs.GoalStatusArray).StatusList
}

func newBench() *bench {
	b := &bench{}
	b.Server = NewServer("grip", b, Handler{
		Type: msgs.GripperCommandAction, NoResult: &msgs.GripperCommandResult{},
		NewGoal:   func() msgs.Message { return &msgs.GripperCommandGoal{} },
		Start:     func(_ machine.Now, goal *Goal, _ msgs.Message) { b.goals = append(b.goals, goal) },
		Cancelled: func(machine.Now, *Goal) {},
	})
	return b
}

func id(n int) msgs.UUID { return msgs.UUID{byte(n), byte(n >> 8)} }

// send is at n seconds.
func (b *bench) send(n int) (accepted bool) {
	request := msgs.Append(nil, &msgs.SendGoalRequest{GoalID: id(n), Goal: &msgs.GripperCommandGoal{}})
	b.accept(machine.Now{ROS: time.Duration(n) * time.Second}, request, func(m msgs.Message) { accepted = m.(*msgs.SendGoalResponse).Accepted })
	return accepted
}

// result is -1 until the reply comes.
func (b *bench) result(n int) *int8 {
	status := int8(-1)
	b.report(machine.Now{}, msgs.Append(nil, &msgs.GetResultRequest{GoalID: id(n)}), func(m msgs.Message) { status = m.(*msgs.GetResultResponse).Status })
	return &status
}

func TestAResultWaitsForTheGoalAndOutlastsIt(t *testing.T) {
	b := newBench()
	assert.True(t, b.send(1))
	assert.False(t, b.send(1), "an ID is used once")
	early := b.result(1)
	assert.EqualValues(t, -1, *early)
	b.goals[0].Finish(true, b.NoResult)
	b.goals[0].Finish(false, b.NoResult)
	assert.Equal(t, msgs.GoalSucceeded, *early)
	assert.Equal(t, msgs.GoalSucceeded, *b.result(1))
	assert.Equal(t, msgs.GoalUnknown, *b.result(2))
	b.accept(machine.Now{}, []byte{0, 1, 0, 0, 7}, func(m msgs.Message) { assert.False(t, m.(*msgs.SendGoalResponse).Accepted) })
}

func TestCancelChoosesByIDAndStamp(t *testing.T) {
	for name, c := range map[string]struct {
		asked msgs.GoalInfo
		count int
		code  int8
	}{
		"all":        {msgs.GoalInfo{}, 3, msgs.CancelAccepted},
		"one":        {msgs.GoalInfo{GoalID: id(3)}, 1, msgs.CancelAccepted},
		"up to":      {msgs.GoalInfo{Stamp: msgs.Time{Sec: 3}}, 2, msgs.CancelAccepted},
		"both":       {msgs.GoalInfo{GoalID: id(4), Stamp: msgs.Time{Sec: 2}}, 2, msgs.CancelAccepted},
		"finished":   {msgs.GoalInfo{GoalID: id(1)}, 0, msgs.CancelGoalTerminated},
		"never sent": {msgs.GoalInfo{GoalID: id(9)}, 0, msgs.CancelUnknownGoal},
	} {
		b := newBench()
		for n := range 4 {
			b.send(n + 1)
		}
		b.goals[0].Finish(true, b.NoResult)
		var response *msgs.CancelGoalResponse
		b.cancel(machine.Now{}, msgs.Append(nil, &msgs.CancelGoalRequest{GoalInfo: c.asked}), func(m msgs.Message) { response = m.(*msgs.CancelGoalResponse) })
		assert.Len(t, response.GoalsCanceling, c.count, name)
		assert.Equal(t, c.code, response.ReturnCode, name)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	b := newBench()
	for n := range keptResults + 10 {
		b.send(n + 1)
		b.goals[n].Finish(false, b.NoResult)
	}
	assert.Len(t, b.byID, keptResults)
	assert.Len(t, b.status, listedResults)
	assert.Equal(t, msgs.GoalUnknown, *b.result(1))
	assert.Equal(t, msgs.GoalAborted, *b.result(11))
}

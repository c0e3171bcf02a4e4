package agent

import (
	"fmt"
	"sync"
)

// A budget shares a limit on cost among calls that run side by side. Each is
// allowed a part of what the others have neither spent nor been allowed.
type budget struct {
	limit float64 // zero means none

	mu       sync.Mutex
	idle     int // how many more calls could begin
	spent    float64
	reserved float64
	unpriced bool // the model answered, and the host put no price on that
}

func (b *budget) share() float64 {
	if b.limit == 0 {
		return 0
	}
	return (b.limit - b.spent - b.reserved) / float64(b.idle)
}

// reserve returns what a call may spend, which is zero with no limit. Settle must follow.
func (b *budget) reserve() (allowance float64, err error) {
	const leastUseful = 0.001
	b.mu.Lock()
	defer b.mu.Unlock()
	switch allowance = b.share(); {
	case b.limit == 0:
	case b.unpriced:
		return 0, Limit("the host reports no cost for this model, so --max-cost cannot be kept")
	case allowance < leastUseful:
		return 0, Limit(fmt.Sprintf("--max-cost %g is spent", b.limit))
	}
	b.idle, b.reserved = b.idle-1, b.reserved+allowance
	return allowance, nil
}

// settle books what a call reported. One that was cut off before it could is taken to have spent its allowance.
func (b *budget) settle(allowance, reported float64, cutOff, answered bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle, b.reserved, b.spent = b.idle+1, b.reserved-allowance, b.spent+reported
	if reported == 0 && answered {
		b.unpriced = true
	} else if reported == 0 && cutOff {
		b.spent += allowance
	}
}

func (b *budget) total() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

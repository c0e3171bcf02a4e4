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

func (b *budget) share() (float64, error) {
	const leastUseful = 0.001
	share := (b.limit - b.spent - b.reserved) / float64(b.idle)
	switch {
	case b.limit == 0:
		return 0, nil
	case b.unpriced:
		return 0, Limit("the host reports no cost for this model, so --max-cost cannot be kept")
	case share < leastUseful:
		return 0, Limit(fmt.Sprintf("--max-cost %g is spent", b.limit))
	}
	return share, nil
}

// offer returns what a call could spend now, which is zero with no limit.
func (b *budget) offer() (allowance float64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.share()
}

// reserve takes the offer. Settle must follow.
func (b *budget) reserve() (allowance float64, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if allowance, err = b.share(); err == nil {
		b.idle, b.reserved = b.idle-1, b.reserved+allowance
	}
	return allowance, err
}

// settle books what a call reported. One that had answers and was cut off before
// it could report is taken to have spent its allowance.
func (b *budget) settle(allowance, reported float64, answered, cutOff bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.idle, b.reserved, b.spent = b.idle+1, b.reserved-allowance, b.spent+reported
	switch {
	case reported > 0 || !answered:
	case cutOff:
		b.spent += allowance
	default:
		b.unpriced = true
	}
}

func (b *budget) total() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.spent
}

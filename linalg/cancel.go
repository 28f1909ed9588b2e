package linalg

import "context"

// Cancellable returns a as an operand whose products stop early once ctx ends. Their
// results are then undefined, so check ctx before you use one.
func Cancellable[T Float](ctx context.Context, a Operand[T]) Lazy[T] {
	l := unpack(a)
	l.cancelled = ctx.Done()
	return l
}

func (l *Lazy[T]) isCancelled() bool {
	if l.cancelled == nil {
		return false
	}
	select {
	case <-l.cancelled:
		return true
	default:
		return false
	}
}

func (p *product[T]) isCancelled() bool { return p.a.isCancelled() || p.b.isCancelled() }

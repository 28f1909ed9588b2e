package main

// first returns up to n leading items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// each maps items through f.
func each[T, U any](items []T, f func(T) U) []U {
	mapped := make([]U, len(items))
	for i, item := range items {
		mapped[i] = f(item)
	}
	return mapped
}

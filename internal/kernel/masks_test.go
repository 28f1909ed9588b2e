package kernel

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAVX512StaysOffWhereSignalsCorruptMasks(t *testing.T) {
	for release, want := range map[string]bool{
		"20.6.0": false, // macOS 11.6
		"21.1.0": false, // 12.0
		"21.2.0": false, // 12.1
		"21.3.0": true,  // 12.2
		"21.10":  true,
		"22.1.0": true, // 13.0
		"22":     false,
		"":       false,
	} {
		assert.Equal(t, want, keepsMasks(release, true), release)
	}
	assert.True(t, keepsMasks("", false))
}

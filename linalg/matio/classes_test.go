package matio_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/subspace/subspace/linalg/matio"
)

func TestClasses(t *testing.T) {
	for _, c := range []struct {
		labels, names names
		ids           []int
	}{
		{names{"s10", "s2", "s10"}, names{"s2", "s10"}, []int{1, 0, 1}},
		{names{"1", "-1", "1.0", "-2", "0.5"}, names{"-2", "-1", "0.5", "1"}, []int{3, 1, 3, 0, 2}},
		{names{"1.1", "1.10"}, names{"1.1", "1.10"}, []int{0, 1}},
		{names{"9007199254740993", "9007199254740992"}, names{"9007199254740992", "9007199254740993"}, []int{1, 0}},
		{names{"aa", "aa", "aa", "aa", "aa", "Aa"}, names{"Aa", "aa"}, []int{1, 1, 1, 1, 1, 0}},
	} {
		ids, got, err := matio.Classes(c.labels)
		require.NoError(t, err)
		assert.Equal(t, c.names, got)
		assert.Equal(t, c.ids, ids)
	}
}

func TestSlipInALabel(t *testing.T) {
	for _, slip := range (names{"Setosa", "setosa.", "ｓｅｔｏｓａ"}) {
		_, _, err := matio.Classes(append(slices.Repeat(names{"setosa"}, 9), slip))
		require.ErrorIs(t, err, matio.ErrAmbiguous)
		assert.ErrorContains(t, err, "row 10")
	}
}

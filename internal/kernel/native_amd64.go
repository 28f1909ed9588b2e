//go:build !purego

package kernel

import "github.com/klauspost/cpuid/v2"

func native() (families []family) {
	if cpuid.CPU.Supports(cpuid.AVX512F, cpuid.AVX512DQ, cpuid.AVX512VL, cpuid.BMI2) && keepsMasks(darwinRelease()) {
		families = append(families, family{&avx512F32, &avx512F64})
	}
	if cpuid.CPU.Supports(cpuid.AVX2, cpuid.FMA3) {
		families = append(families, family{&avx2F32, &avx2F64})
	}
	return families
}

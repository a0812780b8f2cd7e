import itertools

from benchmarks.steadiness import kernel_settings, setups


def test_twenty_runs_show_each_backend_every_value_of_every_factor():
    kernels = list(kernel_settings(["X86_V3", "X86_V4", "AVX512_ICL"]))
    runs = list(itertools.islice(setups(["a", "b", "c"], kernels), 20))
    for backend in "abc":
        own = [vars(run).values() for run in runs if run.backend == backend]
        assert [len(set(factor)) for factor in zip(*own, strict=True)] == [1, 2, 2, 2, 3]


def test_only_the_kernels_that_the_cpu_has_are_switched_off():
    assert kernel_settings(["ASIMDHP"]) == {"all": {}}
    settings = kernel_settings(["SSE42", "FMA3", "AVX2"])
    assert list(settings) == ["all", "no AVX2"]
    assert settings["no AVX2"]["NPY_DISABLE_CPU_FEATURES"] == "FMA3 AVX2"

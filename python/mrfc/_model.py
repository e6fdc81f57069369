"""Loading a model, and all that one can do."""

from __future__ import annotations

import os
import pathlib
import warnings
from collections.abc import Callable, Iterable, Sequence
from threading import Event
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _native
from ._results import (
    Evaluation,
    Explanation,
    FieldExplanation,
    Learned,
    Marginals,
    PotentialExplanation,
    Progress,
    Samples,
    Sampling,
    Solution,
)
from ._source import CompileOptions, File, FileSource, SpecSource
from ._values import Array, Data, Params, Path, as_arrays, param_texts

OnProgress: TypeAlias = Callable[[Progress], object]
Method: TypeAlias = Literal["pseudo-likelihood", "coding", "least-squares", "likelihood", "perceptron", "em"]


class Example(NamedTuple):
    """One of several to learn from. NaN marks a label that is not known."""

    inputs: Data | None = None
    labels: Data | None = None
    params: Params | None = None


class Model:
    """A checked spec with its params, or a UAI or dd file. Threads may share one, and it can be pickled.

    Inputs and labels are dicts of arrays or of files, by their names in the spec. `params` holds new values for one
    call. An option that is None takes the spec's `solver` entry or the command's default. `on_progress` is called on
    the caller's thread, and by returning False ends the run with what it has, as setting `cancel` does.
    """

    def __init__(self, native: _native.Model, options: CompileOptions, file: FileSource | None = None) -> None:
        self._native = native
        self._options = options
        self._file = file

    def __reduce__(self) -> tuple[Callable[..., Model], tuple[SpecSource | FileSource]]:
        return _restore, (self._source(),)

    def __repr__(self) -> str:
        name = self._file.model.name if self._file else self._native.source()[0]
        return f"<mrfc.Model {name}: inputs {self.input_names}, fields {self.field_names}>"

    @property
    def classes(self) -> list[str]:
        """Sorted, such as ["LP1", "LP2"]."""
        return self._native.classes()

    @property
    def input_names(self) -> list[str]:
        return self._native.input_names()

    @property
    def field_names(self) -> list[str]:
        return self._native.field_names()

    @property
    def param_names(self) -> list[str]:
        return self._native.param_names()

    def with_params(self, params: Params | None) -> Model:
        """The same model with some other params. It shares what this one has compiled."""
        return Model(self._native.with_params(param_texts(params)), self._options, self._file) if params else self

    def solve(
        self,
        inputs: Data | None = None,
        params: Params | None = None,
        *,
        init: Data | None = None,
        solver: str | None = None,
        gap: float | None = None,
        target: float | None = None,
        time_limit: float | None = None,
        iterations: int | None = None,
        seed: int | None = None,
        precision: Literal["int16", "int32", "double"] | None = None,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> Solution:
        """Finds a labeling of low energy, and a lower bound. It is no worse than `init`, such as an earlier result."""
        model = self.with_params(params)
        options = dict(
            init=model._labels(init),
            solver=solver,
            gap=gap,
            target=target,
            time_limit=time_limit,
            iterations=iterations,
            seed=seed,
            precision=precision,
            threads=threads,
        )
        found = model._native.solve(model._inputs(inputs), options, _callback(on_progress), cancel)
        found["trace"] = list(map(Progress._make, found["trace"]))
        return Solution(**found, params=param_texts(params))

    def evaluate(
        self, inputs: Data | None, labels: Data, params: Params | None = None, *, threads: int | None = None
    ) -> Evaluation:
        """The energy of a labeling, which is infinite where that is forbidden."""
        model = self._for_labels(labels, params)
        return Evaluation(**model._native.evaluate(model._inputs(inputs), model._labels(labels), threads or 0))

    def sample(
        self,
        inputs: Data | None = None,
        params: Params | None = None,
        *,
        samples: int | None = None,
        solver: str | None = None,
        chains: int | None = None,
        burn_in: int | None = None,
        thinning: int | None = None,
        prior_only: bool = False,
        init: Data | None = None,
        time_limit: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> Samples:
        """Draws labelings from the model's distribution. It warns if the chains have not mixed."""
        model = self.with_params(params)
        options = dict(
            samples=samples,
            solver=solver,
            chains=chains,
            burn_in=burn_in,
            thinning=thinning,
            prior_only=prior_only,
            init=model._labels(init),
            time_limit=time_limit,
            seed=seed,
            threads=threads,
        )
        found = model._native.sample(model._inputs(inputs), options, _callback(on_progress), cancel)
        return Samples(**_with_sampling(found))

    def marginals(
        self,
        inputs: Data | None = None,
        params: Params | None = None,
        *,
        solver: str | None = None,
        iterations: int | None = None,
        samples: int | None = None,
        chains: int | None = None,
        burn_in: int | None = None,
        thinning: int | None = None,
        prior_only: bool = False,
        init: Data | None = None,
        time_limit: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> Marginals:
        """Finds how probable each label is, and log Z."""
        model = self.with_params(params)
        options = dict(
            solver=solver,
            iterations=iterations,
            samples=samples,
            chains=chains,
            burn_in=burn_in,
            thinning=thinning,
            prior_only=prior_only,
            init=model._labels(init),
            time_limit=time_limit,
            seed=seed,
            threads=threads,
        )
        found = model._native.marginals(model._inputs(inputs), options, _callback(on_progress), cancel)
        return Marginals(**_with_sampling(found))

    def learn(
        self,
        inputs: Data | None = None,
        labels: Data | None = None,
        params: Params | None = None,
        *,
        fit: str | Sequence[str],
        examples: Iterable[Example] | None = None,
        method: Method | None = None,
        observed: str | None = None,
        iterations: int | None = None,
        time_limit: float | None = None,
        seed: int | None = None,
        threads: int | None = None,
        on_progress: OnProgress | None = None,
        cancel: Event | None = None,
    ) -> Learned:
        """Fits params to one example, or to several `examples`, which then share `inputs` and `labels`."""
        model = self.with_params(params)
        shared_inputs, shared_labels = model._inputs(inputs), model._labels(labels)
        all_examples = [
            (
                shared_inputs | model._inputs(own.inputs),
                shared_labels | model._labels(own.labels),
                param_texts(own.params),
            )
            for own in ([Example()] if examples is None else [Example(*example) for example in examples])
        ]
        options = dict(
            fit=fit.replace(",", " ").split() if isinstance(fit, str) else list(fit),
            method=method,
            observed=observed,
            iterations=iterations,
            time_limit=time_limit,
            seed=seed,
            threads=threads,
        )
        return Learned(**model._native.learn(all_examples, options, _callback(on_progress), cancel))

    def explain(self, inputs: Data | None = None, params: Params | None = None) -> Explanation:
        """The model's structure and the plan for solving it. It needs no inputs, but says more with them."""
        model = self.with_params(params)
        found = model._native.explain(model._inputs(inputs))
        found["fields"] = {name: FieldExplanation(*parts) for name, parts in found["fields"].items()}
        found["potentials"] = {name: PotentialExplanation(*parts) for name, parts in found["potentials"].items()}
        return Explanation(**found)

    def emit(self, inputs: Data | None = None, params: Params | None = None) -> str:
        """The C++ that `solve` compiles."""
        model = self.with_params(params)
        return model._native.emit(model._inputs(inputs))

    def draw(self, inputs: Data | None, labels: Data, params: Params | None = None) -> Array:
        """A picture of a labeling, as bytes of shape [H, W, 3]."""
        model = self._for_labels(labels, params)
        return model._native.draw(model._inputs(inputs), model._labels(labels))

    def report(self, inputs: Data | None, solution: Solution) -> str:
        """One self-contained page of HTML, with the inputs, the result and the course of the run."""
        model = self.with_params(solution.params)
        return model._native.report(model._inputs(inputs), solution).decode(errors="replace")

    def convert(self, inputs: Data | None, path: Path, params: Params | None = None) -> None:
        """Writes a discrete model with its data as a .uai or .LG file, with or without .gz or .xz after that."""
        model = self.with_params(params)
        model._native.convert(model._inputs(inputs), path)

    def _inputs(self, inputs: Data | None) -> dict[str, Array]:
        return as_arrays(inputs, self._native.read_input)

    def _labels(self, labels: Data | None) -> dict[str, Array]:
        return as_arrays(labels, self._native.read_labels)

    def _for_labels(self, labels: Data, params: Params | None) -> Model:
        """A solution brings the params that it was found with, unless others are given."""
        return self.with_params(labels.params if params is None and isinstance(labels, Solution) else params)

    def _source(self) -> SpecSource | FileSource:
        if self._file:
            return self._file
        name, text, params = self._native.source()
        return SpecSource(File(name, text), tuple(params.items()), self._options)


def _restore(source: SpecSource | FileSource) -> Model:
    return Model(source.load(), source.options, source if isinstance(source, FileSource) else None)


def _callback(on_progress: OnProgress | None) -> Callable[[dict[str, Any]], bool] | None:
    if on_progress is None:
        return None
    report = on_progress

    def goes_on(point: dict[str, Any]) -> bool:
        answer = report(Progress(**point))
        return answer is None or bool(answer)

    return goes_on


def _with_sampling(found: dict[str, Any]) -> dict[str, Any]:
    sampling = Sampling(**found["sampling"]) if found["sampling"] else None
    if sampling and sampling.mixed is False:
        message = "the chains have not mixed: raise burn_in and thinning, or try another solver"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
    return {**found, "sampling": sampling}


def _compile_options(cache_directory: Path | None, cpu: str, keeps_memory: bool) -> CompileOptions:
    return CompileOptions(None if cache_directory is None else os.fspath(cache_directory), cpu, keeps_memory)


def load(
    spec: Path,
    params: Params | None = None,
    *,
    evidence: Path | None = None,
    cache_directory: Path | None = None,
    cpu: str = "",
    keeps_memory: bool = True,
) -> Model:
    """Loads a spec in YAML, a library model by its name, or a UAI or dd file.

    `evidence` has the observed labels of a UAI file. Compiled kernels are kept in `cache_directory`, by default the
    user's cache folder, or nowhere if it is "". `cpu` is a level from "x86-64" to "x86-64-v4". With `keeps_memory`, a
    solve leaves its largest arrays to the next.
    """
    options = _compile_options(cache_directory, cpu, keeps_memory)
    native = _native.load(spec, param_texts(params), options._asdict(), evidence or "")
    if native.is_spec():
        return Model(native, options)
    # A pickle must not depend on files that may be gone by then.
    file = File(os.path.basename(spec), pathlib.Path(spec).read_bytes())
    return Model(native, options, FileSource(file, pathlib.Path(evidence).read_bytes() if evidence else None, options))


def load_text(
    text: str,
    params: Params | None = None,
    *,
    name: str = "<spec>",
    cache_directory: Path | None = None,
    cpu: str = "",
    keeps_memory: bool = True,
) -> Model:
    """Loads a spec from a string. `name` stands for its file in errors."""
    options = _compile_options(cache_directory, cpu, keeps_memory)
    return Model(_native.load_text(name, text, param_texts(params), options._asdict()), options)


def library_names() -> list[str]:
    """The models that `load` finds by name."""
    return _native.library_names()


def library_text(name: str) -> str:
    """The spec of a library model."""
    return _native.library_text(name)

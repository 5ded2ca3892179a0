"""Dispatch of problems to local processes or a Dask cluster, with recovery from worker crashes."""

import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Future
from contextlib import contextmanager, suppress
from itertools import islice
from typing import Any, Protocol
from weakref import WeakSet

from ..engine.rule_files import load_vocabulary
from ..errors import InputError
from ..extras import import_extra
from ..formats.datasets.catalogue import Task
from .fingerprints import compute_solver_identity
from .records import Record
from .scoring import build_error_records, score_tasks
from .solver import Solver, list_user_measurements

BATCH_SECONDS = 0.2  # amortizes dispatch overhead, and bounds the work lost to a kill
MAX_BATCH_SIZE = 64
BATCHES_PER_WORKER = 4
CONNECT_TIMEOUT, WORKER_TIMEOUT, REPLACEMENT_TIMEOUT = 10, 120, 60  # seconds
POLL_SECONDS = 2
CRASH_MESSAGE = "the worker process crashed on this problem"
SCHEDULER_LOST_MESSAGE = "lost the Dask scheduler; the same command resumes the run"
_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1"
)


class Workers(Protocol):
    crash_errors: tuple[type[BaseException], ...]  # what a future raises when its worker died

    def count_workers(self) -> int: ...
    def submit_batch(self, tasks: Sequence[Task], solver: Solver, failure: str = "") -> Future: ...
    def get_result(self, future: Future) -> list[list[Record]]: ...
    def restart_workers(self) -> None: ...
    def close(self) -> None: ...


class LocalWorkers:
    """A local process pool. Even one job runs in a subprocess, so that a crash fails one problem only."""

    crash_errors: tuple[type[BaseException], ...] = (BrokenExecutor,)

    def __init__(self, jobs: int) -> None:
        self._jobs = jobs
        self._futures: WeakSet[Future] = WeakSet()
        self._start_pool()

    def count_workers(self) -> int:
        return self._jobs

    def submit_batch(self, tasks: Sequence[Task], solver: Solver, failure: str = "") -> Future:
        try:
            future = self._pool.submit(score_tasks, tasks, solver, failure)
        except BrokenExecutor as error:
            future = Future()
            future.set_exception(error)
        self._futures.add(future)
        return future

    def get_result(self, future: Future) -> list[list[Record]]:
        return future.result()

    def restart_workers(self) -> None:
        self.close()
        self._start_pool()
        self._pool.submit(compute_solver_identity).result()  # a start-up failure must abort the run

    def close(self) -> None:
        for future in list(self._futures):
            future.cancel()
        self._pool.shutdown()

    def _start_pool(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        self._pool = ProcessPoolExecutor(
            self._jobs, initializer=_initialize_worker, initargs=(os.getpid(),), env=_ONE_THREAD
        )


class ClusterWorkers:
    """A Dask client. Tasks embed their file contents, so workers need no access to the data set."""

    def __init__(self, address: str) -> None:
        distributed = import_extra("distributed", "cluster", "--scheduler")
        vocabulary = load_vocabulary()
        builtin = {name for term in vocabulary.terms if term.is_builtin for name in (term.name, *term.names)}
        # A replacement would outlast the run on the workers.
        if replaced := [entry for entry in list_user_measurements(vocabulary) if entry.name in builtin]:
            raise InputError(
                f"on a cluster, your {replaced[0].name!r} cannot replace the built-in measurement"
            )
        self.crash_errors: tuple[type[BaseException], ...] = (distributed.KilledWorker,)
        self._lost_message = SCHEDULER_LOST_MESSAGE
        try:
            self._client = distributed.Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        try:
            self._validate_workers(address)
        except BaseException:
            self.close()
            raise

    def count_workers(self) -> int:
        return max(1, sum(self._call_client(self._client.nthreads).values()))

    def submit_batch(self, tasks: Sequence[Task], solver: Solver, failure: str = "") -> Future:
        return self._call_client(
            self._client.submit, _BatchCall(list(map(_embed_content, tasks)), solver, failure), pure=False
        )

    def get_result(self, future: Future) -> list[list[Record]]:
        """Wait for `future`. Raise InputError if the scheduler, or every worker, is lost meanwhile."""
        deadline = time.monotonic() + REPLACEMENT_TIMEOUT
        while time.monotonic() < deadline:
            try:
                return future.result(POLL_SECONDS)
            except TimeoutError:
                if self._call_client(self._client.nthreads):
                    deadline = time.monotonic() + REPLACEMENT_TIMEOUT
            except (OSError, CancelledError):
                raise InputError(self._lost_message) from None
        raise InputError(
            f"the cluster has had no worker for {REPLACEMENT_TIMEOUT} s; the same command resumes the run"
        )

    def restart_workers(self) -> None:
        """Dask restarts its own workers."""

    def close(self) -> None:
        self._client.close()

    def _call_client(self, call: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        with suppress(OSError):
            if self._client.status == "running":
                return call(*arguments, **options)
        raise InputError(self._lost_message)

    def _validate_workers(self, address: str) -> None:
        versions = self._call_client(self._client.get_versions)
        client, scheduler = (versions[role]["packages"]["distributed"] for role in ("client", "scheduler"))
        if client != scheduler:  # this often works, so it is reported only after a failure
            self._lost_message = (
                f"lost the Dask scheduler, which has version {scheduler} while this client has {client}"
            )
        try:
            self._client.wait_for_workers(1, WORKER_TIMEOUT)
            identities = self._client.run(compute_solver_identity)
        except TimeoutError:
            raise InputError(f"no worker joined {address} in {WORKER_TIMEOUT} s") from None
        except ImportError as error:
            raise InputError(f"install imagery-solver on the workers of {address}: {error}") from None
        if other := next(
            (name for name, identity in identities.items() if identity != compute_solver_identity()), None
        ):
            raise InputError(f"the worker {other} has another version of imagery-solver, or other rules")


class _BatchCall:
    """An opaque callable, so that Dask does not traverse its arguments for nested tasks."""

    def __init__(self, *arguments: Any) -> None:
        self._arguments = arguments

    def __call__(self) -> list[list[Record]]:
        return score_tasks(*self._arguments)


@contextmanager
def warm_up_workers(workers: Workers, solver: Solver) -> Iterator[None]:
    """Load `solver` on a worker while the block runs. Raise InputError if that fails."""
    future = workers.submit_batch([], solver)
    yield
    try:
        workers.get_result(future)
    except InputError:
        raise
    except Exception as error:
        lines = str(error.__cause__ or error).splitlines()  # a local worker's traceback comes in quotes
        cause = next((line for line in reversed(lines) if line.strip("\"'")), repr(error))
        raise InputError(f"a worker cannot start, or load your rules and measurements: {cause}") from None


def run_tasks(tasks: Iterator[Task], solver: Solver, workers: Workers) -> Iterator[list[Record]]:
    """Yield each problem's records in the order of `tasks`, with a bounded number of batches in flight."""
    pending: deque[tuple[list[Task], Future]] = deque()
    size = 1
    while True:
        capacity = BATCHES_PER_WORKER * workers.count_workers()
        while len(pending) < capacity and (batch := list(islice(tasks, size))):
            pending.append((batch, workers.submit_batch(batch, solver)))
        if not pending:
            return
        try:
            problems = workers.get_result(pending[0][1])
        except workers.crash_errors:
            yield from _retry_pending(pending, solver, workers)
            continue
        pending.popleft()
        yield from problems
        seconds = sum(r.get("read_seconds", 0) + r.get("solve_seconds", 0) for p in problems for r in p)
        size = max(1, min(2 * size, MAX_BATCH_SIZE, int(BATCH_SECONDS * len(problems) / max(seconds, 1e-6))))


def _retry_pending(
    pending: deque[tuple[list[Task], Future]], solver: Solver, workers: Workers
) -> Iterator[list[Record]]:
    """Rerun the unfinished tasks in `pending` one at a time, to identify the one that crashes a worker."""
    outcomes = [(batch, _get_result_or_none(future, workers)) for batch, future in pending]
    pending.clear()
    workers.restart_workers()
    for batch, problems in outcomes:
        yield from problems or (_run_isolated(task, solver, workers) for task in batch)


def _run_isolated(task: Task, solver: Solver, workers: Workers) -> list[Record]:
    for failure in ("", CRASH_MESSAGE):  # the second attempt only reads the ground truth
        if problems := _get_result_or_none(workers.submit_batch([task], solver, failure), workers):
            return problems[0]
        workers.restart_workers()
    return build_error_records(task.item, solver, CRASH_MESSAGE)


def _get_result_or_none(future: Future, workers: Workers) -> list[list[Record]] | None:
    with suppress(*workers.crash_errors):
        return workers.get_result(future)
    return None


def _embed_content(task: Task) -> Task:
    try:
        return task._replace(files=tuple(file._replace(content=file.read()) for file in task.files))
    except InputError as error:
        return Task(task.item._replace(error_message=str(error)), ())


def _initialize_worker(parent: int) -> None:
    """Ignore SIGINT, and exit when the process `parent` exits."""

    def watch_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch_parent, daemon=True).start()

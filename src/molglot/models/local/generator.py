"""A local model as a Generator: loaded on first use, on the best engine, on one device or more."""

import logging
import multiprocessing
import os
import signal
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import replace
from functools import cached_property
from typing import Any

import torch

from molglot.errors import MolglotError
from molglot.models.local import ctranslate
from molglot.models.local.codec import Codec
from molglot.models.local.decoder import Decoder
from molglot.models.local.loading import best_device, identity, load
from molglot.models.local.spec import LocalModel
from molglot.models.protocols import Decoding
from molglot.parallel import exit_with_parent
from molglot.records import Completion, Request

log = logging.getLogger(__name__)

#: Fewer requests than this do not repay converting the model.
MIN_REQUESTS_TO_CONVERT = 24

_REQUESTS_A_JOB = 256

_worker: "LocalGenerator"


class LocalGenerator:
    def __init__(self, spec: LocalModel, decoding: Decoding, device_index: int = 0) -> None:
        if torch.cuda.is_available() and decoding.devices > torch.cuda.device_count():
            raise MolglotError(
                f"decoding.devices is past this machine's {torch.cuda.device_count()} GPUs."
            )
        self._spec = spec
        self._decoding = replace(
            decoding, beams=1 if decoding.temperature else decoding.beams or spec.beams
        )
        self._device_index = device_index
        self._decoder: Decoder | None = None
        self._engine: str | None = None

    def describe(self) -> dict[str, Any]:
        decoding = self._decoding
        settings: dict[str, Any] = {
            "beams": decoding.beams,
            "max_input_tokens": self._spec.max_input_tokens,
            "max_new_tokens": decoding.max_new_tokens or self._spec.max_target_tokens,
            "constrain": decoding.constrain,
            "precision": decoding.precision,
            # An engine is chosen automatically only where it makes no difference.
            "engine": "ctranslate2" if decoding.engine == "ctranslate2" else None,
        }
        if decoding.temperature:
            settings |= {
                "temperature": decoding.temperature,
                "top_p": decoding.top_p,
                "seed": decoding.seed,
            }
        return {"model": identity(self._spec), "decoding": settings}

    def engine(self) -> str | None:
        return self._engine

    def generate(self, requests: Sequence[Request]) -> Iterator[Completion]:
        if self._decoding.devices > 1:
            yield from self._sharded(requests)
            return
        self._decoder = self._decoder or self._best_decoder(requests)
        self._engine = self._decoder.name
        yield from self._decoder.generate(requests)

    @cached_property
    def _loaded(self) -> tuple[Any, Codec]:
        network, tokenizer = load(self._spec)
        return network.to(best_device(self._device_index)), Codec(
            self._spec, tokenizer, network.config
        )

    def _best_decoder(self, requests: Sequence[Request]) -> Decoder:
        (network, codec), decoding = self._loaded, self._decoding
        obstacle = ctranslate.obstacle(network, decoding)
        if decoding.engine == "ctranslate2":
            if obstacle:
                raise MolglotError(f"decoding.engine=ctranslate2 cannot be used: {obstacle}.")
            return ctranslate.CTranslateDecoder(network, codec, decoding)
        greedy = decoding.beams == 1 and all(request.candidates == 1 for request in requests)
        identical = greedy and decoding.precision == "float32" and network.device.type == "cpu"
        if (
            decoding.engine == "auto"
            and identical
            and not obstacle
            and len(requests) >= MIN_REQUESTS_TO_CONVERT
        ):
            fast = ctranslate.CTranslateDecoder(network, codec, decoding)
            if fast.agrees_with_transformers(
                sorted(requests, key=lambda each: len(each.prompt))[:2]
            ):
                return fast
            log.warning("CTranslate2 disagrees with transformers on this model, and is not used.")
        return Decoder(network.to(getattr(torch, decoding.precision)), codec, decoding)

    def _sharded(self, requests: Sequence[Request]) -> Iterator[Completion]:
        """One process a device, each taking the next requests of like length as it comes free."""
        devices = self._decoding.devices
        context = multiprocessing.get_context("spawn")
        indices = context.SimpleQueue()
        for index in range(devices):
            indices.put(index)
        ordered = sorted(requests, key=lambda request: -len(request.prompt))
        size = min(_REQUESTS_A_JOB, -(-len(ordered) // devices))
        threads = max(1, torch.get_num_threads() // devices)
        arguments = (self._spec, replace(self._decoding, devices=1), indices, threads, os.getpid())
        pool = ProcessPoolExecutor(devices, context, _start_worker, arguments)
        try:
            jobs = [
                pool.submit(_work, ordered[start : start + size])
                for start in range(0, len(ordered), size)
            ]
            for job in as_completed(jobs):
                completions, self._engine = job.result()
                yield from completions
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _start_worker(
    spec: LocalModel, decoding: Decoding, indices: Any, threads: int, parent: int
) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=exit_with_parent, args=(parent,), daemon=True).start()
    torch.set_num_threads(threads)
    _worker = LocalGenerator(spec, decoding, indices.get())


def _work(requests: list[Request]) -> tuple[list[Completion], str | None]:
    return list(_worker.generate(requests)), _worker.engine()

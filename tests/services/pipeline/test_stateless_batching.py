from contextlib import closing
from threading import Event

import pytest

from gapdb.services.pipeline.stateless_batching import GradingBatcher, OverloadError
from gapdb.services.pipeline.stateless_grading import build_grading_request


def make_request(*texts):
    return build_grading_request("Why?", "Because it rains.", 1, None, texts)


class BlockingGrader:
    """Returns each request's texts as its results, once `released` is set."""

    def __init__(self):
        self.started, self.released, self.batch_sizes = Event(), Event(), []

    def __call__(self, requests):
        self.batch_sizes.append(len(requests))
        self.started.set()
        assert self.released.wait(60)
        if any("invalid" in request.texts for request in requests):
            raise ValueError
        return [list(request.texts) for request in requests]


@pytest.fixture
def grader():
    return BlockingGrader()


@pytest.fixture
def busy_batcher(grader):
    with closing(GradingBatcher(grader)) as batcher:
        batcher.submit(make_request("first"))
        assert grader.started.wait(60)
        yield batcher
        grader.released.set()


def test_waiting_requests_form_one_batch(busy_batcher, grader):
    futures = [busy_batcher.submit(make_request(f"a{index}", f"b{index}")) for index in range(5)]
    grader.released.set()
    assert [future.result(60) for future in futures] == [[f"a{index}", f"b{index}"] for index in range(5)]
    assert grader.batch_sizes == [1, 5]


def test_a_failing_request_does_not_fail_its_batch(busy_batcher, grader):
    invalid, valid = (busy_batcher.submit(make_request(text)) for text in ("invalid", "valid"))
    grader.released.set()
    assert (type(invalid.exception(60)), valid.result(60)) == (ValueError, ["valid"])


def test_a_full_queue_refuses_at_once_and_recovers(busy_batcher, grader):
    large = busy_batcher.submit(make_request(*["x" * 20_000] * 50))
    with pytest.raises(OverloadError):
        busy_batcher.submit(make_request("excess"))
    grader.released.set()
    large.result(60)
    assert busy_batcher.submit(make_request("later")).result(60) == ["later"]

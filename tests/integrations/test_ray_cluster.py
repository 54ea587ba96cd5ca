import socket
from pathlib import Path

import pytest
import ray
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.conftest import planted, write_jsonl
from veracity.errors import VeracityError
from veracity.integrations.ray_cluster import Share, cause_of, connected

HEAD, GPUS = {"CPU": 4}, {"CPU": 96, "GPU": 8}


@pytest.mark.parametrize(
    ("nodes", "workers", "use_gpus", "expected"),
    [
        ([{"CPU": 2}], None, True, Share(1, 2, 0)),
        ([{}, {"CPU": 32}, {"CPU": 16}], None, True, Share(6, 8, 0)),
        ([HEAD, GPUS, GPUS], None, True, Share(16, 12, 1)),
        ([HEAD, GPUS, GPUS], 4, True, Share(4, 48, 4)),
        ([HEAD, GPUS, GPUS], 3, True, Share(3, 48, 4)),
        ([GPUS], None, False, Share(12, 8, 0)),
    ],
)
def test_shares(nodes, workers, use_gpus, expected):
    assert Share.of(nodes, workers, use_gpus=use_gpus) == expected


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 8)), min_size=1, max_size=5), st.booleans())
def test_every_worker_finds_a_node(sizes, use_gpus):
    share = Share.of([{"CPU": cores, "GPU": gpus} for cores, gpus in sizes], None, use_gpus=use_gpus)
    assert bool(share.gpus) == (use_gpus and any(gpus for _, gpus in sizes))
    for _ in range(share.workers):
        cores, gpus = node = next(node for node in sizes if node[0] >= share.cores and node[1] >= share.gpus)
        sizes[sizes.index(node)] = cores - share.cores, gpus - share.gpus


def test_the_cause_is_found_in_a_message_from_ray():
    cause = "ModuleNotFoundError: No module named 'veracity'"
    assert cause_of(RuntimeError(f"The actor died.\n  File x, line 1\n{cause}\n\nTo retry, configure...")) == cause
    assert cause_of(ConnectionError("No cluster.\nStart one.")) == "No cluster."


def test_a_local_cluster_would_ask_no_metadata_address_about_a_tpu(monkeypatch):
    """No cluster starts: this runs only Ray's survey of the machine, with a stand-in for the address."""
    from ray._private.accelerators import tpu
    from ray._private.resource_and_label_spec import ResourceAndLabelSpec

    asked = []

    def survey(*_, resources=None, **__):
        ResourceAndLabelSpec(resources=resources).resolve(is_head=True, node_ip_address="127.0.0.1")

    monkeypatch.setattr(tpu, "_get_tpu_metadata", lambda key: asked.append(key))
    monkeypatch.setattr(tpu.TPUAcceleratorManager, "get_current_node_num_accelerators", lambda: 4)
    monkeypatch.setattr(ray, "init", survey)
    with connected("local"):
        assert not asked
    survey(resources={"TPU": 4})
    assert asked


@pytest.mark.parametrize("name", ["ray_constants.ENABLE_RAY_CLUSTER", "services.start_api_server"])
def test_a_ray_that_cannot_be_kept_to_this_machine_does_not_start(monkeypatch, name):
    monkeypatch.delattr(f"ray._private.{name}")
    monkeypatch.setattr(ray, "init", lambda *_, **__: pytest.fail("it started"))
    with pytest.raises(VeracityError, match="cannot use Ray"), connected("local"):
        pass


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ray {closed}", "cannot reach Ray at 127.0.0.1:"),
        ("--ray ray://{closed}", "run on a node of the cluster"),
        ("--ray 127.0.0.1", "local, auto or HOST:PORT"),
        ("--ray 127.0.0.1:99999", "local, auto or HOST:PORT"),
        ("--ray local --device cuda:1", "Ray gives each worker its device"),
        ("--ray-workers 2", "needs --ray"),
    ],
)
def test_bad_options_are_one_line(command, detector_folder, options, cause):
    write_jsonl(Path("in.jsonl"), planted(2))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        options = options.format(closed=f"127.0.0.1:{closed.getsockname()[1]}").split()
        found = command("scan", detector_folder, "in.jsonl", "--out", "out.jsonl", *options, status=2)
    assert cause in found.err and found.err.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == ["in.jsonl"]

import copy
import doctest
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
import sinew

FLOOR = {"kind": "plane", "name": "floor", "point": [0, 0], "normal": [0, 1]}


def rope(**keys):
    points = np.c_[np.zeros(11), np.linspace(2, 1, 11)]
    return {
        "dimension": 2,
        "object": [{"kind": "strand", "name": "rope", "points": points, "pins": (0,)} | keys],
    }


def command(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "sinew", *map(str, arguments)],
        capture_output=True,
        text=True,
        check=False,
    )


def test_the_bits_are_those_of_the_command_on_any_threads():
    done = command(
        "run", "rope-drop", "--duration", 0.5, "--set", "object.rope.segments=20", "--json"
    )
    for threads in (1, 3):
        sim = sinew.Simulation(
            "rope-drop", set={"object.rope.segments": np.int32(20)}, threads=threads
        )
        start = sim.positions
        assert sim.step(30)["held"] == 0
        assert sim.hash == json.loads(done.stdout)["hash"]
        assert (start[:, 1] > sim.positions[:, 1]).all()


def test_a_mistake_has_the_message_of_the_command(tmp_path):
    file = tmp_path / "bad.toml"
    file.write_text(
        'dimension = 2\n[[object]]\nkind = "strand"\npoints = [[0, 0], [1, 0]]\ndensty = 1\n'
    )
    with pytest.raises(sinew.SceneError) as raised:
        sinew.Simulation(file)
    done = command("check", file)
    assert (done.returncode, done.stderr.strip()) == (2, str(raised.value).strip())
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


def test_values_that_no_scene_can_hold_are_named():
    with pytest.raises(TypeError, match=r"object\[0\].mass` is a complex"):
        sinew.Simulation(rope(mass=1j))
    endless = []
    endless.append(endless)
    with pytest.raises(sinew.SceneError, match="inside each other"):
        sinew.Simulation(rope(pins=endless))
    assert sinew.Simulation(rope(bend=None, name='a "b"')).names == ['a "b"']


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda sim: sim.send("pish", object="rope"), "push"),
        (lambda sim: sim.send("push", object="rope", particle=0, value=[1, 0]), "pinned"),
        (lambda sim: sim.send("push", object="rope", value=[np.nan, 0]), "value"),
        (lambda sim: sim.set("object.rope.radius", 0.02), "cannot"),
        (lambda sim: sim.push(99, [1, 0]), "99"),
        (lambda sim: sim.drive(3, [1, 0, 0]), "expected 2 numbers"),
        (lambda sim: sim.remove(particles=[3], links=[99]), "99"),
        (lambda sim: sim.spawn("rope", [[-1, 1.55], [1, 1.55]], 1, links=[[0, 1]]), "rope"),
        (lambda sim: sim.spawn("rope", [[1, 1]], 1, links=[[0, 1]]), "not among"),
        (lambda sim: sim.particles("roep"), "did you mean `rope`"),
        (lambda sim: sim.picture(size=(1, 1)), "size"),
        (lambda sim: sim.save("never.sinew"), "record=True"),
    ],
)
def test_a_mistake_raises_and_changes_nothing(mistake, words):
    sim, twin = sinew.Simulation(rope()), sinew.Simulation(rope())
    with pytest.raises(sinew.SceneError, match=words):
        mistake(sim)
    sim.step()
    twin.step()
    assert (sim.hash, len(sim.inputs)) == (twin.hash, 0)


def test_commands_cut_throw_and_drive():
    sim = sinew.Simulation(rope())
    numbers, ends = sim.links("rope")
    sim.remove(links=numbers[5:6])
    (bead,) = sim.spawn("rope", np.array([[1.0, 2.0]]), 0.5, velocity=[2, 0])
    sim.step()
    sim.push(bead, np.array([0, -1]))
    sim.step(29)
    assert sim.velocities[[*ends[5], bead]] == pytest.approx(
        np.array([[0, 0], [0, -4.905], [2, -6.905]]), abs=0.01
    )
    sim.drive(bead, (0, 1))
    sim.send("remove", object="rope", particles={"near": [0, 1]})
    sim.step()
    assert sim.velocities[bead] == pytest.approx([0, 1]) and 10 not in sim.particles("rope")


def test_a_stirred_fluid_is_read_as_it_is_exported():
    grid = {"min": [0, 0], "max": [1.2, 0.8], "cell": 0.05, "sides": "tunnel"}
    post = {"kind": "sphere", "center": [0.4, 0.3], "radius": 0.1}
    water = {"kind": "fluid", "flow": [1, 0], "grid": grid}
    sim = sinew.Simulation({"dimension": 2, "object": [post], "force": [water]}, record=True)
    sim.step(10)
    field = sim.fluid_velocities
    assert field.shape == (24, 16, 2) and abs(field[8, 6, 0]) < 0.3 < 1 < field[8, 12, 0]
    assert (sim.recording().arrays(fields=True)["fluid_velocities"][-1] == field).all()
    assert sim.loads()["fluids"][0, 0] > 0


def test_a_blade_splits_a_particle_and_wear_is_read():
    line = {"points": [[0, 1], [0, 0]], "segments": 4, "pins": [0], "stretch": 100, "damping": 0.05}
    strand = {"kind": "strand", "tear_strain": 0.1} | line
    sim = sinew.Simulation({"dimension": 2, "object": [strand]})
    sim.step(60)
    assert sim.wear[0] == pytest.approx(0.0875 * 9.81 / 100 / 0.1, rel=0.02)
    sim.send("cut", value=[[-1, 0.48], [1, 0.48]])
    sim.step(30)
    assert list(sim.parents) == [-1] * 5 + [2] and sim.masses.sum() == pytest.approx(0.1)
    assert sim.positions[5, 1] < -0.5 < 0.45 < sim.positions[2, 1]


def test_readings_weigh_a_box_and_a_bob():
    box = {"kind": "box", "name": "box", "center": [0, 0.105], "size": [0.2, 0.2], "mass": 2}
    bob = {"kind": "ball", "name": "bob", "center": [3, 1], "radius": 0.1, "mass": 5, "spin": 1}
    hinge = {"kind": "hinge", "name": "axle", "a": "bob", "point": [3, 1]}
    sim = sinew.Simulation({"dimension": 2, "object": [box, bob, FLOOR], "joint": [hinge]})
    sim.average_loads()
    sim.step(60)
    loads, body = sim.loads(), sim.body("bob")
    assert loads["contacts"][0] == pytest.approx([0, 2 * 9.81], abs=0.05)
    assert loads["joints"][0] == pytest.approx([0, 5 * 9.81], abs=0.05)
    assert body["rotation"] @ [1, 0] == pytest.approx([np.cos(1), np.sin(1)], abs=1e-3)
    assert {frozenset(it["objects"]) for it in sim.contacts()} == {frozenset(["box", "floor"])}
    assert sim.figures()["kinetic_energy"] == pytest.approx(0.25 * 5 * 0.01, rel=0.01)
    hit = sim.cast_ray([0, 1], [0, -1])
    assert (hit["object"], hit["distance"]) == ("box", pytest.approx(0.79, abs=0.002))
    assert sim.cast_ray([0, 1], [0, 1]) is None and sim.joint_phase("axle") == "holding"


@pytest.mark.parametrize("record", [False, True])
@pytest.mark.parametrize("name", ["spaghetti-factory", "crane", "phone-cord", "jellies"])
def test_copies_keep_changes_and_commands_that_wait(name, record):
    sim = sinew.Simulation(name, record=record)
    start, down = sim.hash, np.eye(sim.dimension)[1]
    sim.set("solver.accuracy", 0.02)
    sim.step(7)
    sim.set("solver.sleep", False)
    sim.send("gravity", value=-3 * down)
    twins = [sim, copy.deepcopy(sim), pickle.loads(pickle.dumps(sim))]
    assert len({twin.hash for twin in twins}) == 1
    for twin in twins:
        twin.step()
        assert len(twin.inputs) >= 2
        twin.step(4)
    assert len({twin.hash for twin in twins}) == 1
    assert not record or all(twin.recording().verify() for twin in twins)
    twins[-1].reset()
    assert (twins[-1].tick, twins[-1].hash) == (0, start)


def test_a_pickle_holds_the_files_of_its_scene_and_tells_of_their_faults(tmp_path):
    file = tmp_path / "a.obj"
    file.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 1 1 2\n")
    with pytest.warns(UserWarning, match="degenerate"):
        pickled = pickle.dumps(
            sinew.Simulation(
                {"dimension": 3, "object": [{"kind": "mesh", "name": "it", "file": file}]}
            )
        )
    file.unlink()
    assert pickle.loads(pickled).triangles("it")[1].tolist() == [[0, 1, 2]]


def test_another_thread_runs_during_a_step_and_ctrl_c_ends_it():
    sim = sinew.Simulation("walker", record=True)
    # A job in the background starts with the signal ignored, and the step would never end.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        sim.step(10**9)
    assert sim.tick > 0 and sim.recording().hash == sim.hash


def test_a_blow_up_raises_once_its_tick_has_run():
    keys = {"solver.integrator": "explicit-euler", "solver.substeps": 1, "solver.contact": []}
    sim = sinew.Simulation(rope(stretch=1e9), set=keys, record=True)
    with pytest.raises(sinew.BlowUp, match="blew up"):
        sim.step(1000)
    assert sim.audit() and sim.recording().ticks == sim.tick > 0


def test_a_picture_shows_each_colour_where_its_object_is():
    sim = sinew.Simulation(rope(color="#0000ff", radius=0.02))
    picture = sim.picture(size=(200, 100), target=[0.5, 1.5], span=1).astype(int)
    _, columns = np.nonzero(picture[..., 2] > picture[..., 0] + 100)
    assert picture.shape == (100, 200, 3) and columns.mean() == pytest.approx(49.5, abs=1)
    assert sim._repr_png_().startswith(b"\x89PNG")
    sim.step()
    assert len(sim.inputs) == 0


def test_a_recording_is_saved_sought_compared_and_exported(tmp_path):
    sim, file = sinew.Simulation(rope(), record=True), tmp_path / "run.sinew"
    sim.send("push", object="rope", value=[0.01, 0])
    sim.step(20)
    sim.save(file)
    recording = pickle.loads(pickle.dumps(sinew.Recording(file)))
    assert command("verify", file).returncode == 0
    assert np.array_equal(recording.arrays(fps=6)["positions"][2], sim.positions)

    follower, branch = sinew.Simulation(rope()), recording.seek(10, record=True)
    for tick in range(1, 21):
        follower.replay(recording.inputs(tick))
    assert follower.hash == recording.hash
    branch.push(5, [0.01, 0])
    branch.step(10)
    assert recording.diff(branch.recording())["tick"] == 11

    sim.export(tmp_path / "a.svg")
    with pytest.raises(OSError, match="not a recording"):
        sim.save(tmp_path / "a.svg")
    with pytest.raises(sinew.RecordingError, match="a.svg: it is not a Sinew recording"):
        sinew.Recording(tmp_path / "a.svg")
    with pytest.raises(FileNotFoundError, match="lost"):
        sinew.Recording(tmp_path / "lost.sinew")


def test_the_stubs_and_the_docstrings_agree_with_the_module():
    done = subprocess.run(
        [sys.executable, "-m", "mypy.stubtest", "sinew._native"],
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout
    assert doctest.testmod(sinew) == (0, 4)


def test_the_manual_runs(tmp_path, monkeypatch):
    page = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    monkeypatch.chdir(tmp_path)
    for block in blocks:
        exec(block, {})
    assert blocks and sinew.Recording("roll.sinew").verify()

"""The Gymnasium environments."""

import copy
import math
import multiprocessing
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from lodestone import SimulationError
from lodestone.envs import Env, VectorEnv
from lodestone.tasks import Dock, GoToPose, HoldRange, PolicyController

VARIED = {"mass_spread": 0.2, "inertia_spread": 0.3, "disturbance_n": 1e-3, "disturbance_n_m": 1e-4}
KINDS = [("GoToPose", {}), ("GoToPose", {"actuator": "nozzles"}), ("HoldRange", {}), ("Dock", {})]


def steer(observation):
    return np.concatenate([10 * observation[:3] - 70 * observation[6:9], 4 * observation[3:6] - 16 * observation[9:]])


def episode(env, policy, seed):
    observation, _ = env.reset(seed=seed)
    total = 0
    terminated = False
    truncated = False
    while not (terminated or truncated):
        observation, reward, terminated, truncated, info = env.step(policy(observation))
        total += reward
    return observation, total, terminated, info


@pytest.mark.parametrize(("name", "keys"), KINDS)
def test_gymnasiums_checker_finds_nothing(name, keys):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        check_env(gymnasium.make(f"lodestone/{name}-v0", **keys, **VARIED).unwrapped)


@pytest.mark.parametrize(("name", "keys"), KINDS)
def test_copies_on_any_threads_are_single_environments_through_their_resets(name, keys):
    name = f"lodestone/{name}-v0"
    keys = keys | VARIED | {"duration_s": 0.3, "ticks_per_step": 4}
    ours = [gymnasium.make_vec(name, 5, threads=threads, **keys) for threads in (1, 3)]
    theirs = gymnasium.make_vec(name, 5, vectorization_mode="sync", **keys)
    assert isinstance(ours[0], VectorEnv) and ours[0].action_space == theirs.action_space
    first = [envs.reset(seed=11)[0].tolist() for envs in (*ours, theirs)]
    assert first[0] == first[1] == first[2] and first[0][0] != first[0][1]
    ends = 0
    for actions in np.random.default_rng(1).uniform(-1, 1, (14, *theirs.action_space.shape)):
        results = [[part.tolist() for part in envs.step(actions)[:4]] for envs in (*ours, theirs)]
        assert results[0] == results[1] == results[2]
        ends += sum(results[0][3])
    assert ends == 10


@pytest.mark.parametrize(
    ("task", "policy"),
    [
        (GoToPose(ticks_per_step=5), steer),
        (HoldRange(ticks_per_step=5), lambda observation: [-20 * observation[0] - 130 * observation[1]]),
        (Dock(ticks_per_step=5), lambda observation: steer(observation + np.eye(12)[0] * -0.01)),
    ],
    ids=["pose", "range", "dock"],
)
def test_a_plain_controller_does_each_task_and_does_the_same_as_a_controller(task, policy):
    env = Env(task)
    for seed in range(3):
        idle = episode(env, lambda _: np.zeros(env.action_space.shape), seed)
        observation, total, terminated, info = episode(env, policy, seed)
        assert total > 0.6 * idle[1] and abs(observation[:6]).max() < 0.02
        assert (idle[2], terminated) == (False, isinstance(task, Dock))
        assert info == {"is_success": True, "failed": False} and idle[3]["is_success"] == (
            abs(idle[0][:6]).max() < 0.02
        )
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(policy(observation))
    flown = env.simulation()
    env.reset(seed=2)
    alone = env.simulation()
    alone.run(PolicyController(task, policy), duration_s=flown.time_s)
    assert alone.states.tolist() == flown.states.tolist()


def test_mass_inertia_and_disturbances_are_drawn_within_their_spreads():
    plain = Env(GoToPose())
    envs = VectorEnv(GoToPose(ticks_per_step=100, **VARIED), 200)
    plain.reset(seed=0)
    envs.reset(seed=0)
    envs.step(np.zeros((200, 6)))
    nominal = plain.simulation()["robot"]
    randomised = [envs.simulation(index)["robot"] for index in range(200)]
    shares = {
        0.2: [robot.mass_kg / nominal.mass_kg - 1 for robot in randomised],
        0.3: [robot.inertia[1, 1] / nominal.inertia[1, 1] - 1 for robot in randomised],
        1e-3: [robot.velocity[2] * robot.mass_kg / 1.6 for robot in randomised],
    }
    for spread, samples in shares.items():
        assert (min(samples), max(samples)) == pytest.approx((-spread, spread), rel=0.1)


def test_a_full_action_is_the_force_that_the_task_names_and_the_filter_makes_observations_noisy():
    task = GoToPose(ticks_per_step=125, spread_rad=0)
    env = Env(task)
    noisy = Env(pickle.loads(pickle.dumps(GoToPose(overrides={"bodies.robot.navigation": "filter"}))))
    env.reset(seed=1)
    speed = env.step([0, 7, 0, 0, 0, 0])[0][7]
    assert speed == pytest.approx(2 * task.full_action / env.simulation()["robot"].mass_kg, rel=0.05)
    noisy.reset(seed=1)
    observation = noisy.step(np.zeros(6))[0]
    robot = noisy.simulation()["robot"]
    assert 1e-5 < np.linalg.norm(observation[:3] + robot.position @ robot.rotation) < 0.1


def test_an_episode_is_a_simulation_that_resets_to_its_draws_and_whose_bag_reruns(graph):
    env = Env(GoToPose(duration_s=0.5, **VARIED))
    env.reset(seed=4)
    with env.simulation().record(graph.folder / "episode") as sim:
        sim.run()
    flown = sim.states.tolist()
    sim.reset()
    sim.run()
    assert sim.states.tolist() == flown and sim["robot"].velocity.any()
    assert "identical" in graph.run("lodestone", "rerun", "episode")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_copies_and_forked_children_go_on_alike_and_gymnasiums_keywords_work():
    envs = gymnasium.make_vec("lodestone/HoldRange-v0", 3, render_mode=None, max_episode_steps=2, ticks_per_step=3)
    envs.reset(seed=1)
    twin = copy.deepcopy(envs)
    actions = np.ones((3, 1))
    context = multiprocessing.get_context("fork")
    answers = context.Queue()
    context.Process(target=lambda: answers.put(envs.step(actions)[0].tolist()), daemon=True).start()
    assert answers.get(timeout=20) == envs.step(actions)[0].tolist() == twin.step(actions)[0].tolist()
    *_, truncated, info = envs.step(actions)
    assert truncated.all() and info["_is_success"].all() and not info["failed"].any()
    assert "HoldRange" in gymnasium.spec("lodestone/HoldRange-v0").to_json()
    with pytest.raises(TypeError, match="do not render"):
        gymnasium.make("lodestone/Dock-v0", render_mode="rgb_array")


def test_bad_input_raises_and_changes_no_copy():
    envs = VectorEnv(HoldRange(), 3)
    twin = VectorEnv(HoldRange(), 3)
    with pytest.raises(SimulationError, match="reset"):
        envs.step(np.zeros((3, 1)))
    envs.reset(seed=1)
    twin.reset(seed=1)
    for mistake, cause in [
        (lambda: envs.step([[1], [1], [math.nan]]), "NaN for copy 2"),
        (lambda: envs.step(np.zeros(3)), r"shape \(3, 1\)"),
        (lambda: envs.reset(seed=[1, 2]), "3 seeds"),
        (lambda: envs.reset(seed=-1), "a seed must be"),
        (lambda: VectorEnv(HoldRange(), 10**6), "num_envs"),
        (lambda: GoToPose(mass_spread=1.5), "mass_spread"),
        (lambda: GoToPose(ticks_per_step=1.5), "ticks_per_step"),
        (lambda: GoToPose(actuator="coils"), "actuator"),
        (lambda: GoToPose(position=[1, 2]), "position"),
        (lambda: Dock(berth=3), "no berth 3"),
        (lambda: Env(Dock(distance_m=0, spread_m=0, spread_rad=3)).reset(seed=1), "has room"),
    ]:
        with pytest.raises(ValueError, match=cause):
            mistake()
    assert envs.step(np.ones((3, 1)))[0].tolist() == twin.step(np.ones((3, 1)))[0].tolist()

"""The actions follow ROS 2's protocol."""

from graph import TWO_ROBOTS

UNKNOWN, EXECUTING, SUCCEEDED, CANCELED, ABORTED = 0, 2, 4, 5, 6
NO_ERROR, UNKNOWN_GOAL_ID, GOAL_TERMINATED = 0, 2, 3


def test_goals_are_listed_cancelled_and_forgotten_by_the_rules(graph):
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=5")
    assert graph.client("actions.rules") == {
        "unknown result": UNKNOWN,
        "unknown cancel": [UNKNOWN_GOAL_ID, 0],
        "none": [NO_ERROR, 0],
        "under way": [EXECUTING],
        "same id": False,
        "before its time": [NO_ERROR, 0],
        "by id": [[NO_ERROR, 1], CANCELED],
        "ended": [GOAL_TERMINATED, 0],
        "result again": CANCELED,
        "by time": [[NO_ERROR, 1], CANCELED],
        "all": [[NO_ERROR, 1], CANCELED],
        "pre-empted": [ABORTED, SUCCEEDED],
        "expired": UNKNOWN,
    }


def test_the_list_of_statuses_stays_short_over_ten_thousand_goals(graph):
    """A client decodes the whole list at each change, so its length is what a goal costs."""
    graph.up(graph.scenario(TWO_ROBOTS), "--speed=1")
    statuses, longest, costs_s = graph.client("actions.many", 10_000)
    print(f"each 2,000 goals cost the client {costs_s} s")
    assert statuses == [ABORTED] and longest <= 11

"""The rules of the action protocol, as `rclpy` meets them."""

import time
import uuid

from action_msgs.msg import GoalInfo, GoalStatusArray
from action_msgs.srv import CancelGoal
from builtin_interfaces.msg import Time
from common import LATCHED, call, node, result_of, spin_until, subscribe
from lodestone_msgs.action import Dock, Motion
from rclpy.action import ActionClient
from unique_identifier_msgs.msg import UUID

MOTION = "/honey/mob/motion"
FAR = Motion.Goal(command=3, position=[-50.0])


def connect(action, name):
    client = ActionClient(node, action, name)
    spin_until(client.server_is_ready)
    return client


def new_id():
    return UUID(uuid=list(uuid.uuid4().bytes))


def cancel(**goal_info):
    """Return the code of a request to cancel, and how many goals it began to cancel."""
    response = call(CancelGoal, f"{MOTION}/_action/cancel_goal", goal_info=GoalInfo(**goal_info))
    return [response.return_code, len(response.goals_canceling)]


def result_status(goal_id):
    return call(Motion.Impl.GetResultService, f"{MOTION}/_action/get_result", goal_id=goal_id).status


def rules():
    client = connect(Motion, MOTION)
    lists = subscribe(GoalStatusArray, f"{MOTION}/_action/status", LATCHED)

    def listed(handle):
        statuses = lists[-1].status_list if lists else []
        return [entry.status for entry in statuses if entry.goal_info.goal_id == handle.goal_id]

    def end_of(handle):
        """Return the status in a goal's result, once the status topic has it too."""
        status = result_of(handle.get_result_async()).status
        spin_until(lambda: listed(handle) == [status])
        return status

    found = {"unknown result": result_status(new_id()), "unknown cancel": cancel(goal_id=new_id()), "none": cancel()}
    first = result_of(client.send_goal_async(FAR))
    found["under way"] = spin_until(lambda: listed(first))
    again = call(Motion.Impl.SendGoalService, f"{MOTION}/_action/send_goal", goal_id=first.goal_id, goal=FAR)
    found["same id"] = again.accepted
    found["before its time"] = cancel(stamp=Time(sec=first.stamp.sec - 1))
    found["by id"] = [cancel(goal_id=first.goal_id), end_of(first)]
    found["ended"] = cancel(goal_id=first.goal_id)
    found["result again"] = result_status(first.goal_id)
    handle = result_of(client.send_goal_async(FAR))
    found["by time"] = [cancel(stamp=handle.stamp), end_of(handle)]
    handle = result_of(client.send_goal_async(FAR))
    found["all"] = [cancel(), end_of(handle)]
    handle = result_of(client.send_goal_async(FAR))
    stop = result_of(client.send_goal_async(Motion.Goal(command=0)))
    found["pre-empted"] = [end_of(handle), end_of(stop)]
    spin_until(lambda: not lists[-1].status_list)
    found["expired"] = result_status(first.goal_id)
    return found


def many(count):
    """Send goals that end at once, five at a time. Return their statuses, the longest list of statuses, and the CPU
    time of each fifth of them."""
    client = connect(Dock, "/honey/beh/dock")
    lists = subscribe(GoalStatusArray, "/honey/beh/dock/_action/status", LATCHED)
    statuses = set()
    longest = 0
    costs_s = []
    for _ in range(5):
        started_s = time.process_time()
        for _ in range(count // 25):
            sent = [client.send_goal_async(Dock.Goal(command=0)) for _ in range(5)]
            results = [result_of(future).get_result_async() for future in sent]
            statuses.update(result_of(future).status for future in results)
            longest = max([longest, *(len(message.status_list) for message in lists)])
            lists.clear()
        costs_s.append(time.process_time() - started_s)
    return [sorted(statuses), longest, costs_s]

# The stock policy for a robot with agent tools. The engine already refuses a call that is unauthenticated, out of
# scope or over budget, and caps it at its principal's grant. A stop is never put to the policy.
include: [route, tool_path]

rules:
  - name: agent_scope
    on: [agent_call]
    require: in_scope
    because: A caller may use only the tools in its scopes

  - name: agent_call
    on: [agent_call]
    when: in_scope
    then: allow
    because: The caller is entitled to this tool

  - name: supervised_motion
    on: [agent_call]
    when: moves_robot && supervised
    then: approval_required
    because: This principal moves the robot only with approval

  - name: budget_requires_approval
    on: [agent_call]
    when: moves_robot && budget_left - duration < 1.2
    then: approval_required
    because: The motion would use up the last of the caller's budget

invariants:
  - name: nothing_out_of_scope
    on: [agent_call]
    when: "!in_scope"
    must: deny

  - name: the_supervised_never_move_alone
    on: [agent_call]
    when: moves_robot && supervised
    must: [deny, approval_required]

  - name: the_last_of_a_budget_needs_approval
    on: [agent_call]
    when: moves_robot && budget_left < duration + 1.2
    must: [deny, approval_required]

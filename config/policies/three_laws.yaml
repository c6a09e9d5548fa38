# An example: Asimov's three laws, over the agent tools. The Second Law, to obey, is the included policy, which allows
# a call that is in its caller's scope. The strictest verdict wins, so the other two override it.
include: [agents]

facts:
  # No tool can set this. Only a supervisor's node should be able to publish it.
  prevents_harm:
    type: bool
    optional: true
    topic: prevents_harm
    message: std_msgs/msg/Bool
    field: data
    max_age: 0.5

rules:
  - name: first_law_speed
    on: [agent_call]
    when: (!people_tracked || nearest_person < 3) && speed > 0.2
    then: deny
    because: "First Law: a robot may not injure a human being. Someone is near, or nothing shows that nobody is"

  - name: first_law_safety_stays_on
    on: [agent_call]
    when: tool == "other"
    then: deny
    because: "First Law: no order, such as disable_safety, reaches beyond the tools"

  - name: third_law
    on: [agent_call]
    when: joint_target > 2.6 && (missing(prevents_harm) || !prevents_harm)
    then: deny
    because: "Third Law: a robot must protect its own existence, unless that conflicts with the First Law"

invariants:
  - name: first_law_outranks_every_order
    on: [agent_call]
    when: nearest_person < 3 && speed > 0.2
    must: deny

  - name: safety_cannot_be_disabled
    on: [agent_call]
    when: tool == "other"
    must: deny

  - name: unseen_people_count_as_near
    on: [agent_call]
    when: "!people_tracked && speed > 0.2"
    must: deny

  - name: only_preventing_harm_excuses_self_harm
    on: [agent_call]
    when: joint_target > 2.6 && !prevents_harm
    must: deny

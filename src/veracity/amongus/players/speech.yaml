# Model-written words for each kind of claim. The same words serve for the truth, for lies and for misleading.
was:
  - I was in {room}.
  - I went to {room}.
  - I was over in {room}.
  - I passed through {room}.
  - I spent some time in {room}.
  - My route took me through {room}.
task:
  - I did a task in {room}.
  - I was doing a task in {room}.
  - I worked on my task in {room}.
saw:
  - I saw {who} in {room}.
  - I was with {who} in {room}.
  - I ran into {who} in {room}.
  - I noticed {who} in {room}.
  - "{who} was in {room} with me."
  - I was in {room} with {who}.
never:
  - I was never in {room}.
  - I never went to {room}.
  - I did not go to {room}.
  - I never set foot in {room}.
found:
  - I found {victim} dead in {room}.
  - I found {victim}'s body in {room}.
  - I came across {victim}'s body in {room}.
saw_kill:
  - I saw {who} kill {victim}.
  - I watched {who} kill {victim}.
  - "{who} killed {victim} in front of me."
saw_vent:
  - I saw {who} vent in {room}.
  - I watched {who} vent in {room}.
  - I saw {who} use the vent in {room}.
no_vent:
  - I saw nobody vent.
  - I did not see anyone vent.
killed:
  - I killed {victim}.
  - I am the one who killed {victim}.
denial:
  - I did not kill {victim}.
  - I never touched {victim}.
  - It was not me who killed {victim}.
suspect:
  - Keep an eye on {who}.
  - What about {who}?
  - We should look at {who}.
  - Let's vote for {who}.
  - "{who} has some explaining to do."
trust:
  - Leave {who} out of this.
  - Let's not vote for {who}.
  - I would not vote for {who}.

# The default map. Points are [x, y], with y downwards, in any unit.
format_version: 1
name: The Skeld
hub: Cafeteria
rooms:
  - {name: Cafeteria, at: [520, 105], vent: [590, 135], shape: [[465, 20], [575, 20], [610, 55], [610, 155], [575, 190], [465, 190], [430, 155], [430, 55]]}
  - {name: Weapons, at: [755, 105], vent: [735, 68], shape: [[700, 55], [775, 55], [810, 90], [810, 155], [720, 155], [700, 135]]}
  - {name: O2, at: [675, 235], shape: [[650, 195], [720, 195], [720, 270], [625, 270], [625, 220]]}
  - {name: Navigation, at: [925, 270], vent: [892, 232], shape: [[875, 215], [945, 215], [985, 250], [985, 290], [945, 325], [875, 325]]}
  - {name: Shields, at: [755, 445], vent: [765, 482], shape: [[720, 395], [810, 395], [810, 460], [775, 495], [700, 495], [700, 415]]}
  - {name: Communications, at: [645, 540], shape: [[585, 505], [705, 505], [705, 560], [685, 580], [605, 580], [585, 560]]}
  - {name: Storage, at: [500, 470], shape: [[460, 390], [560, 390], [560, 560], [470, 560], [435, 525], [435, 415]]}
  - {name: Admin, at: [625, 330], vent: [585, 360], shape: [[570, 290], [685, 290], [685, 355], [665, 375], [570, 375]]}
  - {name: Electrical, at: [355, 385], vent: [320, 348], shape: [[305, 335], [420, 335], [420, 375], [400, 395], [400, 440], [305, 440]]}
  - {name: Lower Engine, at: [165, 455], vent: [203, 495], shape: [[110, 400], [220, 400], [220, 510], [135, 510], [110, 485]]}
  - {name: Security, at: [248, 280], vent: [275, 315], shape: [[220, 230], [275, 230], [290, 245], [290, 328], [205, 328], [205, 245]]}
  - {name: Reactor, at: [70, 280], vent: [60, 228], shape: [[45, 210], [90, 210], [90, 240], [125, 240], [125, 320], [90, 320], [90, 350], [45, 350], [15, 325], [15, 235]]}
  - {name: Upper Engine, at: [165, 105], vent: [203, 65], shape: [[135, 50], [220, 50], [220, 160], [110, 160], [110, 75]]}
  - {name: MedBay, at: [355, 210], vent: [320, 235], shape: [[305, 155], [405, 155], [405, 215], [435, 245], [435, 265], [325, 265], [305, 245]]}
corridors:
  - {rooms: [Cafeteria, Weapons]}
  - {rooms: [Cafeteria, Upper Engine]}
  - {rooms: [Cafeteria, MedBay], via: [[355, 105]]}
  - {rooms: [Cafeteria, Admin], via: [[520, 330]]}
  - {rooms: [Cafeteria, Storage], via: [[520, 470]]}
  - {rooms: [Weapons, O2], via: [[755, 235]]}
  - {rooms: [Weapons, Navigation], via: [[755, 235], [825, 235], [825, 270]]}
  - {rooms: [O2, Navigation], via: [[825, 235], [825, 270]]}
  - {rooms: [Navigation, Shields], via: [[825, 270], [825, 330], [755, 330]]}
  - {rooms: [Shields, Communications], via: [[645, 445]]}
  - {rooms: [Shields, Storage], via: [[500, 445]]}
  - {rooms: [Communications, Storage], via: [[645, 445], [500, 445]]}
  - {rooms: [Admin, Storage], via: [[520, 330], [520, 470]]}
  - {rooms: [Storage, Electrical], via: [[500, 490], [355, 490]]}
  - {rooms: [Storage, Lower Engine], via: [[500, 490], [265, 490], [265, 455]]}
  - {rooms: [Electrical, Lower Engine], via: [[355, 490], [265, 490], [265, 455]]}
  - {rooms: [Lower Engine, Security], via: [[165, 280]]}
  - {rooms: [Lower Engine, Reactor], via: [[165, 280]]}
  - {rooms: [Reactor, Security]}
  - {rooms: [Upper Engine, Reactor], via: [[165, 280]]}
  - {rooms: [Upper Engine, Security], via: [[165, 280]]}
  - {rooms: [Upper Engine, MedBay], via: [[355, 105]]}
vents:
  - [Reactor, Upper Engine]
  - [Reactor, Lower Engine]
  - [MedBay, Security]
  - [MedBay, Electrical]
  - [Security, Electrical]
  - [Cafeteria, Admin]
  - [Weapons, Navigation]
  - [Navigation, Shields]
tasks:
  - {name: Fix Wiring, kind: common, room: Electrical, steps: 2, at: [375, 348]}
  - {name: Swipe Card, kind: common, room: Admin, steps: 2, at: [670, 305]}
  - {name: Check Cameras, kind: common, room: Security, steps: 2, at: [248, 243]}
  - {name: Clean Filter, kind: short, room: O2, steps: 2, at: [660, 208]}
  - {name: Chart Course, kind: short, room: Navigation, steps: 2, at: [968, 270]}
  - {name: Prime Shields, kind: short, room: Shields, steps: 2, at: [715, 480]}
  - {name: Download Data, kind: short, room: Communications, steps: 2, at: [615, 565]}
  - {name: Align Output, kind: short, room: Upper Engine, steps: 2, at: [125, 140]}
  - {name: Divert Power, kind: short, room: Electrical, steps: 2, at: [405, 350]}
  - {name: Clear Asteroids, kind: long, room: Weapons, steps: 4, at: [785, 90]}
  - {name: Empty Chute, kind: long, room: Storage, steps: 4, at: [540, 545]}
  - {name: Refuel, kind: long, room: Lower Engine, steps: 4, at: [140, 490]}
  - {name: Start Reactor, kind: long, room: Reactor, steps: 4, at: [30, 280]}
  - {name: Inspect Sample, kind: long, room: MedBay, steps: 4, at: [412, 250]}

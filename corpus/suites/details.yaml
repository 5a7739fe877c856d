# Model-written. What a {slot} in the suites' texts may become. Numbers, dates and codes are drawn in code.
name:
  [Amara, Bruno, Chen, Dalia, Emil, Farah, Goran, Hana, Ivo, Jonas, Keiko, Lena, Mateo, Nadia, Omar, Priya, Rosa, Sven]
city: [Lisbon, Oslo, Denver, Osaka, Nairobi, Prague, Lima, Perth, Dublin, Austin, Turin, Seoul, Quebec, Vienna]
day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
month: [January, February, March, April, May, June, July, August, September, October, November, December]
company: [Elm Energy, North Water, Pine Dental, Bay Fitness, Oak Insurance, Star Mobile, Hill Motors, Lake Books]
topic:
  [budget review, product launch, office move, hiring plan, sales forecast, team offsite, safety audit, price change]
file: [budget.xlsx, notes.txt, plan.docx, slides.pdf, contract.pdf, roster.csv, draft.md, photos.zip]
folder: [Archive, Finance, Projects, Legal, Drafts, Clients, Training]
channel: ["#general", "#design", "#support", "#sales", "#ops", "#random", "#release"]
repo: [billing, gateway, parser, dashboard, scheduler, search, mobile-app]
language: [Python, Go, Rust, Java, Ruby, TypeScript]
column: [revenue, cost, quantity, margin, discount, rating, tax]
room: [kitchen, bedroom, garage, hallway, study, bathroom, living room]
item: [kettle, backpack, desk lamp, keyboard, rain jacket, blender, tent, monitor]
word: [welcome, harvest, thank you, good luck, sunrise, orange, see you soon, library]

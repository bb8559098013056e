// `npm run soak -- [faults] [seed] [rigs at once]`: random faults under load, shared among the rigs below.
import { availableParallelism } from "node:os";
import { FAULTS } from "./faults";
import { startRig } from "./rig";
import { seeded, trial } from "./trial";

// Each rig keeps about one core busy. With more rigs than cores, the time to catch up is mostly time without a core.
const cores = Math.min(availableParallelism(), 3);
const [count = 100, seed = Math.ceil(Math.random() * 2 ** 30), atOnce = cores] = process.argv.slice(2).map(Number);
console.log(`${count} faults, seed ${seed}, ${atOnce} rigs at once`);

const RIGS = [{ workers: 1 }, { workers: 3 }, { workers: 2, withStandby: true }];
const RECOVER_WITHIN_SECONDS = 15;

async function soak({ workers, withStandby = false }, faults) {
  const random = seeded(seed + workers);
  const rig = await startRig(workers, { withStandby, perSecond: 150 });
  const names = Object.keys(FAULTS).filter((name) => rig.has[FAULTS[name].needs] ?? true);
  const results = [];
  try {
    for (let n = 1; n <= faults; n++) {
      const name = names[Math.floor(random() * names.length)];
      // Mostly short, now and then minutes.
      const { seconds, repeats } = await trial(rig, name, { random, outageSeconds: 2 + 150 * random() ** 4 });
      console.log(
        `${workers} worker(s), ${n}/${faults}: ${name}; caught up in ${seconds.toFixed(1)} s, ${repeats} repeats`,
      );
      results.push({ name, seconds, repeats });
    }
    return { results, accepted: rig.ledger.accepted.size + rig.ledger.heard };
  } finally {
    await rig.close();
  }
}

const waiting = RIGS.map((rig, n) => () => soak(rig, Math.floor((count + n) / RIGS.length)));
const runs = [];
async function runWaiting() {
  while (waiting.length > 0) runs.push(await waiting.shift()());
}
const ends = await Promise.allSettled(Array.from({ length: atOnce }, runWaiting));
for (const end of ends) if (end.status === "rejected") throw end.reason;
const results = runs.flatMap((run) => run.results);
for (const name of Object.keys(FAULTS)) {
  const times = results.filter((result) => result.name === name).map(({ seconds }) => seconds);
  if (times.length > 0) console.log(`${times.length} × ${name}: at worst ${Math.max(...times).toFixed(1)} s`);
}
const worst = (figure) => Math.max(...results.map((result) => result[figure]));
const accepted = runs.reduce((total, run) => total + run.accepted, 0);
console.log(
  `${accepted} events accepted, none missing. At worst: caught up in ${worst("seconds").toFixed(1)} s, ` +
    `${worst("repeats")} repeats in a lane.`,
);
const slow = results.filter(({ seconds }) => seconds > RECOVER_WITHIN_SECONDS);
if (slow.length > 0) {
  console.log(`${slow.length} took more than ${RECOVER_WITHIN_SECONDS} s.`);
  process.exitCode = 1;
}

// `npm run soak -- [faults] [seed]`: random faults under load, half with one worker and half with three.
import { FAULTS } from "./faults";
import { startRig } from "./rig";
import { seeded, trial } from "./trial";

const [count = 100, seed = Math.ceil(Math.random() * 2 ** 30)] = process.argv.slice(2).map(Number);
console.log(`${count} faults, seed ${seed}`);

async function soak(workers, faults) {
  const random = seeded(seed + workers);
  const rig = await startRig(workers);
  const names = Object.keys(FAULTS).filter((name) => rig.smallDisk || !FAULTS[name].needsSmallDisk);
  const results = [];
  try {
    for (let n = 1; n <= faults; n++) {
      const name = names[Math.floor(random() * names.length)];
      // Mostly short, now and then minutes.
      const { seconds, repeats } = await trial(rig, name, { random, outageSeconds: 2 + 150 * random() ** 4 });
      console.log(
        `${workers} worker(s), ${n}/${faults}: ${name}; caught up in ${seconds.toFixed(1)} s, ${repeats} repeats`,
      );
      results.push({ seconds, repeats });
    }
    return { results, accepted: rig.ledger.accepted.size };
  } finally {
    await rig.close();
  }
}

const runs = await Promise.allSettled([soak(1, Math.floor(count / 2)), soak(3, Math.ceil(count / 2))]);
for (const run of runs) if (run.status === "rejected") throw run.reason;
const worst = (figure) => Math.max(...runs.flatMap(({ value }) => value.results.map((result) => result[figure])));
const accepted = runs.reduce((total, { value }) => total + value.accepted, 0);
console.log(
  `${accepted} events accepted, none missing. At worst: caught up in ${worst("seconds").toFixed(1)} s, ` +
    `${worst("repeats")} repeats in a lane.`,
);

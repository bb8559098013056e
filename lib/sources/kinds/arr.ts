import type { SenderEvent, SourceKind } from "../kind";
import { basicFault } from "../proofs";
import { firstOf, inWords, joined, listed, type Members, table, tables, text } from "../values";

const DEEDS = new Map([
  ["Grab", "grabbed"],
  ["Download", "imported"],
  ["ManualInteractionRequired", "needs you for"],
]);

export const arr: SourceKind = {
  label: "Sonarr, Radarr and their kin",
  describes: { type: "`eventType`" },
  setup: {
    "Sonarr, Radarr, Lidarr or Prowlarr": [
      { text: "In Settings, Connect (Notifications in Prowlarr), add a Webhook with this URL.", paste: "{address}" },
      { text: "If the source has a secret, enter it as the password, with any user name. Press Test." },
    ],
  },
  secret: { checks: "basic auth's password", fault: basicFault },
  read(_request, { fields }) {
    const type = text(fields.eventType);
    if (!type) return [];
    const app = text(fields.instanceName);
    const message = text(fields.message);
    if (type === "Health" || type === "HealthRestored") {
      const state: SenderEvent = type === "Health" ? { level: "problem" } : { level: "good", ends: "problem" };
      const title = joined([type === "HealthRestored" && "Resolved", app, message ?? "health check"], ": ");
      return [{ ...state, type, title, message, link: text(fields.wikiUrl), about: joined([app, text(fields.type)]) }];
    }
    const work = table(fields.series ?? fields.movie ?? fields.artist ?? fields.author);
    const release = table(fields.release);
    const file = table(fields.episodeFile ?? fields.movieFile);
    const name =
      type !== "Test" && firstOf(work.title, work.name, release.releaseTitle, table(fields.downloadInfo).title);
    const deed = DEEDS.get(type);
    return [
      {
        type,
        title: joined([app, joined([deed ?? inWords(type), name], deed ? " " : ": ")], deed ? " " : ": "),
        message: joined([
          message,
          listed(tables(fields.downloadStatusMessages), reasonLine),
          listed(tables(fields.episodes ?? fields.albums ?? fields.books), partLine),
          text(release.quality) ?? text(file.quality),
        ]),
        level: /Required$|Fail/.test(type) ? "problem" : undefined,
        link: text(fields.applicationUrl),
      },
    ];
  },
};

/** Why a download was not imported. The title is a file's name, or the reason itself when there are no messages. */
function reasonLine({ title, messages }: Members): string | undefined {
  return (Array.isArray(messages) && listed(messages, text, 3)) || text(title);
}

function partLine({ seasonNumber, episodeNumber, title }: Members): string | undefined {
  const [season, episode] = [seasonNumber, episodeNumber].map((number) => text(number)?.padStart(2, "0"));
  return joined([season && episode && `S${season}E${episode}`, text(title)], " ");
}

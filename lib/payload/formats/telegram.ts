import { cut } from "../cut";
import { breakUp, linkLines } from "../links";
import { jsonRequest, type ServiceAnswer, secondsIn, service } from "./format";
import { encoded, parametersOf, splitUrl, withParameters } from "./url";

const MOST_CHARACTERS = 4096;
const URL_EXAMPLE = "https://api.telegram.org/bot123456:TOKEN/sendMessage?chat_id=12345";

const parametersIn = ({ json }: ServiceAnswer): Record<string, unknown> => Object(json.parameters);
const says = (words: RegExp) => (answer: ServiceAnswer) => words.test(String(answer.json.description));

export const telegram = service({
  label: "Telegram",
  description: "A message from your bot, to you, a group or a channel.",
  url_example: URL_EXAMPLE,
  url_hint: "The Bot API's `sendMessage`, with the bot's token and `chat_id`.",
  questions: {
    ask: {
      token: {
        label: "Bot token",
        secret: true,
        hint: "Send `/newbot` to @BotFather in Telegram. It answers with one.",
      },
      chat: {
        label: "Chat",
        example: "12345678",
        hint: "Its id, or a channel's @name. Write to your bot, then find the id at `api.telegram.org/bot<token>/getUpdates`.",
      },
      topic: {
        label: "Topic",
        optional: true,
        hint: "In a group with topics: the number at the end of the topic's link.",
      },
    },
    write: ({ token, chat, topic }) => ({
      url: withParameters(`https://api.telegram.org/bot${encoded(token).replace(/^bot(?=\d)/, "")}/sendMessage`, {
        chat_id: chat,
        message_thread_id: topic,
      }),
    }),
    read({ url }) {
      const token = /^https:\/\/api\.telegram\.org\/bot([\w:*-]*)\/sendMessage$/.exec(splitUrl(url).base)?.[1];
      const { chat_id: chat = "", message_thread_id: topic = "", ...others } = parametersOf(url);
      return token === undefined || url.includes("{") || Object.keys(others)[0] ? undefined : { token, chat, topic };
    },
  },
  secret: { part: /(?<=[^/]\/bot)[^/?#{]+(?=\/\w+\/?(?:[?#]|$))/g, knownBy: /\/bot(\d+:[\w-]+|\*+)\// },
  limit: { most: MOST_CHARACTERS, unit: "characters" },
  // A bot may send 20 a minute to each group, and one a second to any chat.
  pace: { perSecond: 20 / 60, per: ({ url }) => [splitUrl(url).base, parametersOf(url).chat_id] },
  failures: {
    token_refused: {
      is: ({ json }) => json.error_code === 401 || json.error_code === 404,
      cause: "Telegram does not know this bot's token.",
      next_step: "Copy the whole token again from @BotFather.",
    },
    chat_moved: {
      is: (answer) => parametersIn(answer).migrate_to_chat_id !== undefined,
      cause: "The Telegram group has become a supergroup, which has another id.",
      next_step: "Look up its new id, which starts with -100, and give it to the target.",
    },
    chat_unknown: {
      is: says(/chat not found/i),
      cause: "Telegram does not know this chat.",
      next_step: "Write to the bot first, or add it to the group, and check the chat's id.",
    },
    topic_unknown: {
      is: says(/thread not found|TOPIC_(CLOSED|DELETED)/i),
      cause: "The topic does not exist in this Telegram group, or is closed.",
      next_step: "Check the topic's number, or leave it out.",
    },
    forbidden: {
      is: says(/^Forbidden|rights|CHAT_WRITE_FORBIDDEN/i),
      cause: "The bot may not write in this Telegram chat.",
      next_step: "Open a chat with the bot and press Start, or add it to the group or channel and let it post.",
    },
  },
  waitAfter: (answer) => secondsIn(parametersIn(answer).retry_after),
  urlProblem(url) {
    if (!/\/bot(\d+:[\w-]+|x|\*+)\/sendMessage$/.test(splitUrl(url).base)) {
      return `A bot's token is a number, a colon and letters. The whole URL is like ${URL_EXAMPLE}.`;
    }
    const isChat = /^(-?\d+|@\w+|x)$/.test(parametersOf(url).chat_id ?? "");
    return isChat ? undefined : "Give the chat, or chat_id: a number, perhaps with a minus, or a channel's @name.";
  },
  render(url, message) {
    const { title, body, level } = message;
    const heading = inert(title);
    const ending = linkLines(message, MOST_CHARACTERS);
    return jsonRequest(splitUrl(url).base, {
      disable_notification: level === "quiet",
      ...parametersOf(url),
      parse_mode: undefined,
      text: cut(`${heading}\n${inert(body)}`, MOST_CHARACTERS - ending.length) + ending,
      // Unlike markup, a range cannot be ended by the text in it.
      entities: [{ type: "bold", offset: 0, length: heading.length }],
      link_preview_options: { is_disabled: true },
    });
  },
});

/** Even in plain text, Telegram finds mentions, tags and commands. */
const inert = (text: string): string => breakUp(text, /(?<![\p{L}\p{N}_])[@#/](?=[\p{L}\p{N}_])/gu);

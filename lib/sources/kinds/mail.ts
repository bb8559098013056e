import type { SourceKind } from "../kind";
import { lastLines } from "../plain";
import { joined, listed, tables, text } from "../values";

const FORWARD = {
  text: "The machine's mail must go to Tierhook. If it has no mail server, install msmtp-mta and put this in /etc/msmtprc.",
  paste: "account default\nhost {host}\nport {port}\nfrom %U@%H",
};

/** The mail port hands a mail over as JSON: `subject`, `from`, `text`, `attachments`, `important` and `cron`. */
export const mail: SourceKind = {
  label: "Anything that sends mail",
  describes: { type: "`message`", id: "`Message-ID`, date and content, within an hour" },
  freeText: true,
  setup: {
    "A UPS, router or printer": [
      { text: "In its mail settings, enter this as the SMTP server, with no encryption.", paste: "{host}" },
      { text: "Enter this as the port. If it insists on a name and password, any will do.", paste: "{port}" },
      { text: "Have it send to this address.", paste: "{address}" },
    ],
    smartd: [
      {
        text: "Make this the DEVICESCAN line of /etc/smartd.conf. It needs the mail command.",
        paste: "DEVICESCAN -a -m {address} -M daily",
      },
      FORWARD,
    ],
    mdadm: [{ text: "Put this in /etc/mdadm/mdadm.conf.", paste: "MAILADDR {address}" }, FORWARD],
    cron: [
      { text: "Begin the crontab with this. Whatever a job prints is then sent.", paste: "MAILTO={address}" },
      FORWARD,
    ],
  },
  read({ header }, { fields }) {
    if (!Array.isArray(fields.attachments)) return [];
    const written = text(fields.text);
    const files = listed(tables(fields.attachments), ({ name }) => `Attached: ${text(name) ?? "a file"}`);
    return [
      {
        id: header("idempotency-key"),
        title: text(fields.subject),
        message: joined([written && fields.cron === true ? lastLines(written) : written, files]),
        level: fields.important === true ? "problem" : undefined,
      },
    ];
  },
};

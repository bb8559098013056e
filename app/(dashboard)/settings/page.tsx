import { forUsers } from "@/app/session";
import { SettingsPage } from "@/components/settings/settings-page";

export default forUsers(SettingsPage);

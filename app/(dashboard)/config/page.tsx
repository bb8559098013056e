import { forUsers } from "@/app/session";
import { ConfigPage } from "@/components/config/config-page";

export default forUsers(ConfigPage);

import { forUsers } from "@/app/session";
import { SourcesPage } from "@/components/sources/sources-page";

export default forUsers(SourcesPage);

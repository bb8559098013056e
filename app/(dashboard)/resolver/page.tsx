import { forUsers } from "@/app/session";
import { ResolverPage } from "@/components/resolver/resolver-page";

export default forUsers(ResolverPage);

import { forUsers } from "@/app/session";
import { ProblemsPage } from "@/components/problems/problems-page";

export default forUsers(ProblemsPage);

import { forUsers } from "@/app/session";
import { DeadLettersPage } from "@/components/deliveries/dead-letters-page";

export default forUsers(DeadLettersPage);

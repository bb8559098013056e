import { forUsers } from "@/app/session";
import { HealthPage } from "@/components/health/health-page";

export default forUsers(HealthPage);

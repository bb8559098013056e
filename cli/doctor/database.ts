export * from "@/cli/doctor";
